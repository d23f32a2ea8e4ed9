"""The error for a fault that a data option can put right."""

import re
import shlex

from ..data.names import clipped
from ..support.errors import InputError


class OptionError(InputError):
    """An InputError whose remedy is a data option.

    The message ends with the flag to type, in brackets. `option` is the option's name, so that a
    page can point to its own control instead, with `naming`.
    """

    def __init__(self, advice: str, option: str, flag: str) -> None:
        super().__init__(advice, option, flag)
        self.advice, self.option, self.flag = advice, option, flag

    def naming(self, control: str) -> str:
        """The message, with `control` in place of the flag."""
        return f"{self.advice} ({control})."

    def __str__(self) -> str:
        return self.naming(self.flag)


def gap_error(cause: str) -> OptionError:
    """The error for a missing value. `cause` is a sentence that says where it is."""
    advice = f"{cause} Fill it in, or ask for gaps to be filled"
    return OptionError(advice, "fill_gaps", "--fill-gaps")


def role_error(advice: str, name: str = "NAME", role: str = "ROLE") -> OptionError:
    """The error for a file that needs a role set. `advice` ends with the remedy, with no stop."""
    setting = f"{clipped(name, 120)}={role}"
    # Double quotes suit every shell, unless the name holds what they would expand.
    is_spaced = " " in setting and not re.search(r'["$`!]', setting)
    quoted = f'"{setting}"' if is_spaced else shlex.quote(setting)
    return OptionError(advice, "roles", f"--role {quoted}")
