"""What every model family builds on: class statistics, meta-classes, prototypes and predictives."""

from .space import parse_components
