// Draw each chart from the Vega-Lite at its address, including those that htmx brings in later.
(() => {
  async function draw(element) {
    const address = element.dataset.chart;
    delete element.dataset.chart;
    try {
      const { view } = await vegaEmbed(element, address, { actions: false, renderer: "svg" });
      // Vega follows the window's width, but the sidebar changes a chart's width too.
      new ResizeObserver(() => view.width(element.clientWidth).runAsync()).observe(element);
    } catch (error) {
      element.textContent = "This chart could not be drawn. Reload the page to try again.";
      throw error;
    }
  }

  const drawAll = () => document.querySelectorAll("[data-chart]").forEach(draw);
  document.addEventListener("htmx:afterSettle", drawAll);
  drawAll();
})();
