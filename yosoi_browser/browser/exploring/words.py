"""What a control's words say that it does, as regular expressions that JavaScript reads too."""

import re

from yosoi_browser.page.elements.clipped import OPENS
from yosoi_browser.page.unsafe_links import ACTIONS

CHANGES = (
    f"{ACTIONS}|accept|activate|add|apply|approve|archive|assign|ban|block|book|buy|cancel"
    "|check ?out|clear|clone|close|confirm|create|deactivate|decline|deploy|disable|discard|dismiss"
    "|duplicate|enable|follow|import|install|invite|join|like|lock|mark|merge|move|order now|pay"
    "|publish|purchase|purge|refund|reject|rename|reserve|reset|restart|restore|retry|revoke|run"
    "|save|send|share|star|start|stop|submit|subscribe|sync|toggle|trash|undo|update"
    "|upgrade|upload|upvote|vote|watch|wipe|fork|favou?rite|pin|mute"
    "|speichern|kaufen|bestellen|senden|enregistrer|acheter"
    "|ajouter|envoyer|guardar|comprar|añadir|enviar|保存|購入|购买"
)
CHANGE = re.compile(rf"(?<![a-z])(?:un)?(?:{CHANGES})(?![a-z])", re.IGNORECASE)
CONTROL_WORDS = {
    "change": CHANGE.pattern,
    "opens": OPENS.pattern,
    "navigates": r"location\b|navigate|router|history\.|\.push\(\s*[\"'`{]|window\.open",
}
