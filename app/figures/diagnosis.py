"""Where U is lost: the accuracy as it is, and how far each remedy would take it."""

import numpy as np

from bzsl_core.inspection import REMEDIES, Diagnosis

from .chart import NEUTRAL, UNSEEN, Chart, new_figure, plain
from .traces import HALO, box, note

#: Of the columns of a diagnosis.
HEADINGS = {
    "class": "Class",
    "accuracy": "As it is",
    "rival": "Main rival",
    "verdict": "Verdict",
    "without_seen": "No seen class",
    "best_members": "Best members",
    "best_blend": "Best blend",
    "own_mean": "Own mean",
}
_HALF_BAR = 0.38
_ROOM_BEFORE, _ROOM_AFTER = 25, 75  # percent


def diagnosis_chart(record: Diagnosis, height: int = 240) -> Chart:
    """A bar for each remedy. Its solid part is what it adds to the best of those above it."""
    means, reached = record.means().dropna(), 0.0
    traces, notes, findings = [], [], []
    for place, (step, level) in enumerate(means.items()):
        y, gain = (place - _HALF_BAR, place + _HALF_BAR), round(level) - round(reached)
        traces.append(box((0, level), y, NEUTRAL, 0.2))
        traces.append(box((reached, max(reached, level)), y, UNSEEN, 1))
        text = f"{level:.0f} (+{gain})" if place and gain > 0 else f"{level:.0f}"
        # Near the axis's end, the number stands before the solid part.
        at, pin = (
            (level + 1, 0)
            if level < _ROOM_AFTER
            else ((reached if _ROOM_BEFORE < reached < level else level) - 1, 1)
        )
        notes.append(note(text, (at, place), (pin, 0.5), size=12, shadow=HALO))
        findings.append(f"{HEADINGS[str(step)]}: {text}.")
        reached = max(reached, level)
    names = list(record.advice)
    subject = plain(f"Accuracy of {names[0]}") if len(names) == 1 else "U"
    title = {"text": f"{subject} (%): a diagnosis", "font": {"size": 12}, "standoff": 4}
    causes = [f"{cause}<br>({HEADINGS[remedy].lower()})" for remedy, cause in REMEDIES.items()]
    figure = new_figure(
        traces,
        height,
        xaxis={"range": [0, 103], "tickvals": [0, 25, 50, 75, 100], "title": title},
        yaxis={
            "range": [len(causes) + 0.5, -0.5],
            "tickvals": np.arange(len(causes) + 1),
            "ticktext": [HEADINGS["accuracy"], *causes],
            "tickfont": {"size": 12},
            "showgrid": False,
        },
        margin={"l": 130, "r": 6, "t": 4, "b": 42},
        annotations=notes,
    )
    table = means.rename_axis("step").reset_index(name="accuracy")
    description = f"Where accuracy on {record.rows} rows is lost. {' '.join(findings)}"
    return Chart(figure, table, description)
