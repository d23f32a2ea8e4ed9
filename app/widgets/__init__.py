"""Pieces of Streamlit layout that pages share."""
