import json
import shutil
import subprocess
import sys

import mslex
import pytest

from bzsl_app.export.reproduce import SHELLS, for_cmd, for_powershell

WORDS = [
    r"C:\My data\birds" + "\\",
    "--unseen=it's, ‘odd’ $HOME `x` (猫) & more",
    '--role=say "hi" & go|away',
    "--unseen=%PATH%^<>!",
    "--target-prior=1,2.5,3",
    "--kappa1=1e-05",
    "--beta=-0.3",
    "1e3",
    "@a;b",
    "~",
    "*",
]
ECHO = "import json, sys; print(json.dumps(sys.argv[1:]))"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("shell", "program", "call"), [("bash or zsh", "bash", ""), ("PowerShell", "pwsh", "& ")]
)
def test_a_real_shell_passes_every_word_on(shell, program, call):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    line = call + SHELLS[shell]([sys.executable, "-c", ECHO, *WORDS, "two\nlines"])
    assert json.loads(subprocess.check_output([program, "-c", line])) == [*WORDS, "two\nlines"]


def test_plain_words_stay_plain():
    for quote in SHELLS.values():
        assert quote(["bzsl", "eval", "letters", "--s=3.5"]) == "bzsl eval letters --s=3.5"


def test_powershell_is_given_no_list_and_no_variable():
    assert for_powershell(["--unseen=a,b", "it's $x"]) == "'--unseen=a,b' 'it''s $x'"


def test_cmd_acts_on_nothing_and_passes_every_word_on():
    assert for_cmd(["my data", "a&b c", "50%"]) == '"my data" "a&b c" 50^%'
    assert mslex.split(for_cmd(WORDS), like_cmd=True, check=True) == WORDS
    with pytest.raises(ValueError, match="line break"):
        for_cmd(["two\nlines"])
