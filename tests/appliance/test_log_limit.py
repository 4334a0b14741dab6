import logging

from tools.log_limit import BURST, WINDOW_S, RepeatLimit


def shown(limit, messages, name="edge.feed"):
    records = [logging.makeLogRecord({"name": name, "msg": text}) for text in messages]
    return [record.getMessage() for record in records if limit.filter(record)]


def test_a_flapping_fault_is_counted_and_hides_no_other():
    now_s = [0.0]
    limit = RepeatLimit(lambda: now_s[0])
    assert shown(limit, ["lost 5%", "back"] * 100 + ["hot"]) == ["lost 5%", "back"] * BURST + [
        "hot"
    ]
    now_s[0] = WINDOW_S
    assert shown(limit, ["lost 5%"] * 2) == [
        f"lost 5% ({100 - BURST} repeats not shown)",
        "lost 5%",
    ]


def test_a_commands_own_messages_all_pass():
    assert len(shown(RepeatLimit(), ["again"] * 20, "tools.batch")) == 20
