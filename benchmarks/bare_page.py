"""The yardstick for `benchmarks.browser`: one slider and one line chart, with no model."""

import numpy as np
import streamlit as st

frequency = st.slider("Frequency", 1, 100, 10, key="bare")
st.line_chart(np.sin(frequency * np.linspace(0, 1, 25)))
