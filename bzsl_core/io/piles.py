from .class_words import read_classes as read_class_names  # noqa: F401
