"""Scores as plain tables, or as JSON."""

import msgspec

from tools.evaluation.scoring import Score, mean_score

_COLUMNS = {
    "frames": ("frames", "d"),
    "error_percent": ("error %", ".2f"),
    "wrong_percent": ("wrong %", ".2f"),
    "centre_error_px": ("centre px", ".3f"),
    "jitter_px": ("jitter px", ".3f"),
    "radius_error_percent": ("radius %", ".2f"),
    "precision_percent": ("precision", ".1f"),
    "recall_percent": ("recall", ".1f"),
    "specificity_percent": ("specificity", ".3f"),
}


def _overall(scores: list[Score]) -> Score:
    return scores[0] if len(scores) == 1 else mean_score(scores)


def as_json(scores: list[Score], method: str) -> str:
    report = {**msgspec.structs.asdict(_overall(scores)), "method": method, "sets": scores}
    return msgspec.json.format(msgspec.json.encode(report)).decode()


def as_tables(scores: list[Score]) -> str:
    overall = _overall(scores)
    figures = [["", *(heading for heading, _ in _COLUMNS.values())]]
    for score in scores if len(scores) == 1 else [*scores, overall]:
        values = ((getattr(score, name), style) for name, (_, style) in _COLUMNS.items())
        figures.append([score.name, *("-" if v is None else format(v, s) for v, s in values)])
    bands = [["confidence", "answers", "mean", "right %"]]
    for band in overall.confidence:
        span, mean = f"{band.low:.1f}-{band.high:.1f}", f"{band.mean_confidence:.3f}"
        bands.append([span, str(band.answers), mean, f"{band.right_percent:.1f}"])
    return f"{aligned(figures)}\n\n{aligned(bands)}"


def aligned(rows: list[list[str]]) -> str:
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join(
        "  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in rows
    )
