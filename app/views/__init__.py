"""One Streamlit page a module: layout only."""
