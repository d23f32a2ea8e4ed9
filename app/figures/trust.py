"""How well a model's probabilities are calibrated, as measured on validation."""

from bzsl_core.prediction import Trust

from .chart import NEUTRAL, SCORE_STYLES, Chart, new_figure
from .traces import series


def reliability_chart(trust: Trust) -> Chart:
    """How often answers of each group are right, against the probability that they claim."""
    table, hover = trust.reliability(), "%{y:.1f}% right at %{x:.0f}%"
    traces = [series("Calibrated", [0, 100], [0, 100], NEUTRAL, dash="solid", width=1)]
    for group, color, symbol, dash in (SCORE_STYLES["S"], SCORE_STYLES["U"]):
        own, name = table[table["group"] == group], f"{group} answers".capitalize()
        style = {"symbol": symbol, "size": 6, "dash": dash}
        traces.append(series(name, own["claimed"], own["right"], color, hover, **style))
    figure = new_figure(
        traces,
        340,
        xaxis={"title": {"text": "Probability claimed (%)"}, "range": [-2, 102]},
        yaxis={"title": {"text": "Right (%)"}, "range": [-2, 102]},
    )
    return Chart(figure, table, "How often answers on validation are right, by their probability.")
