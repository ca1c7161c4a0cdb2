// Give Swagger UI the theme of the other pages, which django-unfold keeps in local storage.
{
  const theme = JSON.parse(localStorage.getItem("adminTheme")) ?? "auto";
  const isDark = theme === "auto" ? matchMedia("(prefers-color-scheme: dark)").matches : theme === "dark";
  document.documentElement.classList.toggle("dark-mode", isDark);
}
