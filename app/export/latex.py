"""Any text as LaTeX that shows it, runs none of it, and compiles with no package."""

import re
import unicodedata

_GREEK = dict(
    zip(
        "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ",
        (
            "alpha", "beta", "gamma", "delta", "varepsilon", "zeta", "eta", "theta", "iota",
            "kappa", "lambda", "mu", "nu", "xi", "pi", "rho", "sigma", "tau", "upsilon", "phi",
            "chi", "psi", "omega", "Gamma", "Delta", "Theta", "Lambda", "Xi", "Pi", "Sigma", "Phi",
            "Psi", "Omega",
        ),
        strict=True,
    )
)  # fmt: skip
_COMMANDS = {
    **{mark: f"\\{mark}" for mark in "&%$#_{}"},
    **{letter: f"$\\{name}$" for letter, name in _GREEK.items()},
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "`": r"\textasciigrave{}",
    # At the start of a row, these would be read as part of the \\ before it.
    "[": "{[}", "*": "{*}",
    "−": "$-$", "±": r"$\pm$", "×": r"$\times$", "·": r"$\cdot$", "→": r"$\to$", "≪": r"$\ll$",
    "≤": r"$\le$", "≥": r"$\ge$", "ᵗ": "$^t$", "ᵐ": "$^m$", "𝒴": r"$\mathcal{Y}$",
}  # fmt: skip
#: What LaTeX's default fonts take as it is, beyond ASCII.
_KNOWN = frozenset("–—‘’“”…°ßæÆœŒøØłŁ")
#: By combining mark.
_ACCENTS = {
    "\u0300": "`", "\u0301": "'", "\u0302": "^", "\u0303": "~", "\u0304": "=", "\u0306": "u",
    "\u0307": ".", "\u0308": '"', "\u030a": "r", "\u030b": "H", "\u030c": "v", "\u0327": "c",
}  # fmt: skip
# A symbol with an index, such as κ0 or the a0 of "a0 = 100"; or else any one character.
_PIECE = re.compile(rf"(?P<symbol>[{''.join(_GREEK)}]|\b[ab](?=0 = ))(?P<index>\d)\b|.", re.DOTALL)


def latex(text: str) -> str:
    r"""LaTeX for one line of text. κ0 becomes $\kappa_0$."""
    return _PIECE.sub(_piece, unicodedata.normalize("NFC", text))


def _piece(match: re.Match[str]) -> str:
    """LaTeX for one match of `_PIECE`."""
    symbol = match["symbol"]
    if symbol is None:
        return _character(match[0])
    name = f"\\{_GREEK[symbol]}" if symbol in _GREEK else symbol
    return f"${name}_{match['index']}$"


def _character(character: str) -> str:
    """LaTeX for one character.

    pdfLaTeX stops at one that it has no font for, so there that shows as its code point.
    XeLaTeX and LuaLaTeX, which define \\Umathchar, are given the character itself.
    """
    if character in _COMMANDS:
        return _COMMANDS[character]
    if not character.isprintable():
        return " "
    if character.isascii() or character in _KNOWN:
        return character
    parts = unicodedata.normalize("NFD", character)
    letter, accent = parts[0], parts[1:]
    if letter.isascii() and letter.isalpha() and accent in _ACCENTS:
        return f"\\{_ACCENTS[accent]}{{{letter}}}"
    return rf"{{\ifdefined\Umathchar {character}\else (U+{ord(character):04X})\fi}}"
