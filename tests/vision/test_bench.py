import json

from edge.vision.timing import STAGES
from tests.commands.shell import pupiledge


def test_bench_reports_every_stage_for_the_size_asked():
    result = pupiledge("bench", "--size", "96X64", "--json")
    (size,) = json.loads(result.stdout)["sizes"]
    assert (size["width"], size["height"], tuple(size["stages_us"])) == (96, 64, tuple(STAGES))
    for row in ("tracked", "search", "shut_eye", "loop"):
        assert 0 < size[row]["median_us"] <= size[row]["p99_us"]


def test_bench_refuses_a_size_that_no_frame_can_have():
    result = pupiledge("bench", "--size", "9999x20")
    assert result.returncode == 2
    assert "32 to 2048" in result.stderr
