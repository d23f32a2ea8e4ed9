"""The sliders, scores and charts that answer during a drag, and their hosts outside the dashboard.

The viewer is the JavaScript in this folder. It asks a source for frames, and a frame is what Python
computed for one display at one setting. The source is the dashboard's server, a notebook's kernel,
or a table inside a file. Nothing here knows of Streamlit.
"""
