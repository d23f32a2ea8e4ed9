"""One visitor's state. All of it that can be shared lives in the URL."""
