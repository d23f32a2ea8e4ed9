"""Our own Streamlit components. Each is the JavaScript module of the same name in this folder."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from .controls import guarded

# A module that is served can import others, and is not sent again with every run.
_LOADER = """
const {{ default: render }} = await import(`${{location.origin}}/bzsl/widgets/{module}.js`);
export default render;
"""


def mount(module: str, key: str, data: dict[str, Any], **handlers: Callable[[Any], object]) -> None:
    """Draw a component. Each handler is given what the component sends under its name."""

    def relay(event: str) -> Callable[[], None]:
        """The callback for one event."""

        def callback() -> None:
            """Pass on the event's value, unless it has only been cleared."""
            if (value := st.session_state[key].get(event)) is not None:
                handlers[event](value)

        return guarded(callback)

    # Registering the same definition again is free, and the registry belongs to one runtime.
    component = st.components.v2.component(
        f"bzsl_{module}", js=_LOADER.format(module=module), isolate_styles=False
    )
    callbacks: dict[str, Any] = {f"on_{event}_change": relay(event) for event in handlers}
    # Streamlit would probe each value of a bare dictionary for a table, which slows every run.
    component(key=key, data=[data], **callbacks)
