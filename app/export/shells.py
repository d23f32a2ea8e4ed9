"""A command's words as one line, quoted for the shell that it will be pasted into."""

import re
import shlex
import subprocess
from collections.abc import Callable, Sequence

_PLAIN_IN_POWERSHELL = re.compile(r"(--)?[A-Za-z][A-Za-z0-9_./\\-]*(=[A-Za-z0-9_.+-]+)?")
_POWERSHELL_QUOTES = re.compile("['‘’‚‛]")  # It takes the curly ones for quotes too.
_SPECIAL_IN_CMD = re.compile(r'[()%!^"<>&|]')


def for_powershell(words: Sequence[str]) -> str:
    """Nothing is expanded between single quotes, and a quote there is written twice.

    Before version 7.3, PowerShell itself drops a double quote from what it passes to a program.
    """

    def quoted(word: str) -> str:
        if _PLAIN_IN_POWERSHELL.fullmatch(word):
            return word
        return "'" + _POWERSHELL_QUOTES.sub(r"\g<0>\g<0>", word) + "'"

    return " ".join(map(quoted, words))


def for_cmd(words: Sequence[str]) -> str:
    """For the prompt of cmd.exe, which has no way to pass a line break.

    The program splits its own line, by the rules that `list2cmdline` follows. But cmd.exe reads
    the line first, so a word that it would act on has a caret before each special character.
    """

    def quoted(word: str) -> str:
        if "\n" in word or "\r" in word:
            raise ValueError("A name here holds a line break, which this shell cannot pass on.")
        for_program = subprocess.list2cmdline([word])
        if _SPECIAL_IN_CMD.search(word):
            return _SPECIAL_IN_CMD.sub(r"^\g<0>", for_program)
        return for_program

    return " ".join(map(quoted, words))


#: By the name that people know it by. Each raises ValueError for words that it cannot pass.
SHELLS: dict[str, Callable[[Sequence[str]], str]] = {
    "bash or zsh": shlex.join,
    "PowerShell": for_powershell,
    "Command Prompt": for_cmd,
}
