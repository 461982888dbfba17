"""How counts, shares, differences and names are printed in figures, tables and pages."""


def one_line(text: str, width: int) -> str:
    """Printable and at most `width` long. Long names differ at their ends, so the middle goes."""
    text = " ".join("".join(char if char.isprintable() else " " for char in text).split())
    return text if len(text) <= width else f"{text[: width // 2]}…{text[1 - width // 2 :]}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(fraction: float, decimals: int = 1) -> str:
    """Without the sign. Only none reads as 0, and only all as 100."""
    value, step = round(100 * fraction, 9), 10**-decimals
    if value in (0, 100):
        return f"{value:.{decimals}f}"
    if value < step:
        return f"<{step:.{decimals}f}"
    return f">{100 - step:.{decimals}f}" if value > 100 - step else f"{value:.{decimals}f}"


def signed(value: float, decimals: int) -> str:
    rounded = round(value, decimals)
    text = f"{rounded:+.{decimals}f}" if rounded else f"{0:.{decimals}f}"
    return text.replace("-", "\N{MINUS SIGN}")


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"
