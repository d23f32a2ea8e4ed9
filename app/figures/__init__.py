"""Plain records in, Plotly figures out. No Streamlit here."""
