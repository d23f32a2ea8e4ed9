"""Where U is lost: the accuracy as it is, and how far each remedy would take it."""

import numpy as np

from bzsl_core.inspection import REMEDIES, Diagnosis

from .chart import NEUTRAL, UNSEEN, Chart, new_figure, plain
from .traces import HALO, box, note

#: What each accuracy of a diagnosis is that of.
STEPS = {
    "accuracy": "As it is",
    "without_seen": "No seen class",
    "best_members": "Best members",
    "best_blend": "Best blend",
    "own_mean": "Own mean",
}
_HALF_BAR = 0.38
_ROOM_FOR_WORDS = 50  # percent of the axis


def diagnosis_chart(record: Diagnosis, height: int = 230) -> Chart:
    """A bar for each remedy. Its solid part is what it adds to the best of those above it."""
    means, reached = record.means().dropna(), 0.0
    traces, notes, findings = [], [], []
    for place, (step, level) in enumerate(means.items()):
        y, gain = (place - _HALF_BAR, place + _HALF_BAR), max(0, level - reached)
        traces.append(box((0, level), y, NEUTRAL, 0.18))
        traces.append(box((reached, reached + gain), y, UNSEEN, 1))
        text = f"{level:.0f}"
        if step in REMEDIES and gain >= 0.5:
            text += f" (+{gain:.0f}): {REMEDIES[step].lower()}"
        # The words stand on whichever side of the solid part has room for them.
        is_after = level < 100 - _ROOM_FOR_WORDS or not (step in REMEDIES and reached > 100 - level)
        at, pin = (level + 1, 0) if is_after or gain < 0.5 else (reached - 1, 1)
        notes.append(note(text, (at, place), (pin, 0.5), size=12, shadow=HALO))
        findings.append(f"{STEPS[str(step)]}: {text}.")
        reached = max(reached, level)
    names = list(record.members)
    subject = plain(f"Accuracy of {names[0]}") if len(names) == 1 else "U"
    title = {"text": f"{subject} (%), as a diagnosis", "font": {"size": 12}, "standoff": 4}
    figure = new_figure(
        traces,
        height,
        xaxis={"range": [0, 108], "tickvals": [0, 25, 50, 75, 100], "title": title},
        yaxis={
            "range": [len(STEPS) - 0.5, -0.5],
            "tickvals": np.arange(len(STEPS)),
            "ticktext": list(STEPS.values()),
            "showgrid": False,
        },
        margin={"l": 100, "r": 4, "t": 4, "b": 42},
        annotations=notes,
    )
    table = means.rename_axis("step").reset_index(name="accuracy")
    return Chart(
        figure, table, f"Where accuracy on {record.rows} rows is lost. {' '.join(findings)}"
    )
