"""The backs of cards."""

from cardenvs.views.drawing.svg import PAPER, card_document, panel, placed


def patterned_back(motif: str, ground: str, pattern: str, badge: str) -> str:
    """Staggered rows of a motif, around a large one on a badge. The motif has no fill."""
    rows = "".join(
        placed(motif, x, 32 + 36 * row, 26, tilt=18 if row % 2 else -18)
        for row in range(7)
        for x in ((56, 100, 144) if row % 2 else (34, 78, 122, 166))
    )
    return card_document(
        panel(8, ground),
        f'<g fill="{pattern}">{rows}</g>',
        f'<circle cx="100" cy="140" r="62" fill="{ground}"/>',
        f'<circle cx="100" cy="140" r="52" fill="{badge}" stroke="{PAPER}" stroke-width="6"/>',
        f'<g fill="{ground}">{placed(motif, 100, 140, 68)}</g>',
    )
