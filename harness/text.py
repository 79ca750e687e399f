"""Users' text, made harmless for where it is shown."""

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def for_terminal(text: str) -> str:
    """Control characters, which could move the cursor or retitle the window, become escapes."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)


def for_spreadsheet(text: str) -> str:
    """A leading quote keeps a spreadsheet from running the cell as a formula."""
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text
