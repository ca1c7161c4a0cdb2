import sys
from concurrent.futures import ThreadPoolExecutor

from annotations.models import Axis
from narrdb.axes.charts import arc_chart


def test_charts_built_at_once_do_not_mix():
    axis = Axis(name="order", positive_label="order", negative_label="disorder")

    def build(height):
        return arc_chart(axis, [0, height, 0], [{"chapter": "I"}] * 3).to_dict(validate=False)

    alone = [build(height) for height in range(12)]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-4)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(build, range(12))) == alone
    finally:
        sys.setswitchinterval(interval)
