import base64
import re
from xml.etree import ElementTree

from ebbtide.reports.charts import Chart
from ebbtide.reports.page import Badge, Section, Table, write_report

AWKWARD = '<script>alert("$1 & $2")</script> 学校'


def write(path):
    chart = Chart(AWKWARD, [lambda axes: axes.plot([0, 1], label=AWKWARD)])
    table = Table([AWKWARD, "n"], [[AWKWARD, Badge(AWKWARD, "good")]], caption=AWKWARD)
    write_report(path, AWKWARD, AWKWARD, [Section(AWKWARD, [AWKWARD, table, chart])])
    return path.read_text(encoding="utf-8")


def test_a_users_text_stays_text_in_the_page_and_its_figures(tmp_path):
    page = write(tmp_path / "report.html")
    assert "<script" not in page
    assert page.count("&lt;script&gt;") == 11
    picture = ElementTree.fromstring(base64.b64decode(re.search(r'base64,([^"]+)', page)[1]))
    assert AWKWARD in picture.itertext()


def test_a_report_fetches_nothing_and_is_the_same_every_time(tmp_path):
    page = write(tmp_path / "first.html")
    assert all(address.startswith(("data:", "#")) for address in re.findall(r'(?:src|href)="([^"]*)', page))
    assert page == write(tmp_path / "second.html")


def test_a_chart_saves_in_the_format_of_its_suffix(tmp_path):
    Chart("", [lambda axes: axes.plot([0, 1])]).save(tmp_path / "plot.png")
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
