"""The colours and labels that plots share."""

PLAYER_COLOUR, TWIN_COLOUR, GUIDE_COLOUR = "#5b3cc4", "#1a9850", "#777777"


def shorten(text: object, width: int) -> str:
    """A label on one line, of at most so many characters."""
    line = " ".join(str(text).split())
    return line if len(line) <= width else f"{line[: width - 3]}..."
