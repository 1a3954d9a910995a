"""The values of a JSON page or row, which says what each is by its key."""

from yosoi_browser.discovery.candidates.candidate import Candidate
from yosoi_browser.discovery.candidates.statements import key_of
from yosoi_browser.extraction.items import Item
from yosoi_browser.selectors.json_data.sources import KeyPath, entry_for, json_at, key_paths
from yosoi_browser.selectors.matching import select

# These say nothing of what they hold: `data.attributes.name` is a name, and `seller.name` is not.
WRAPPERS = frozenset({"data", "attributes", "node", "edges", "fields", "result", "item", "source"})
# The one value of an object such as an author, a price or an image, the likeliest first.
MAIN_KEYS = ("name", "title", "label", "value", "amount", "text", "rendered", "url", "src", "href")
COST_OF_A_STEP = 0.03


def json_values(item: Item) -> list[Candidate]:
    wrappers, found = wrappers_in(item), []
    for path in key_paths(item.document, item.row):
        entry = entry_for(path)
        texts = tuple(match.text for match in select(item.document, entry, item.row))
        own = own_keys(path, wrappers)
        if not any(texts) or not own:
            continue
        keys, steps = [key_of("".join(own))], len(path) - 1
        if len(own) > 1 and own[-1] in MAIN_KEYS:
            keys.append(key_of("".join(own[:-1])))
            steps += MAIN_KEYS.index(own[-1])
        standing = 1 - COST_OF_A_STEP * steps
        found.append(
            Candidate(
                "data",
                texts[0],
                keys=tuple(keys),
                standing=standing,
                paths=(str(entry),),
                items=texts,
            )
        )
    return found


def own_keys(path: KeyPath, wrappers: frozenset[str]) -> list[str]:
    keys = [key for key in path if key is not None]
    return [key for key in keys[:-1] if key_of(key) not in wrappers] + keys[-1:]


def wrappers_in(item: Item) -> frozenset[str]:
    """A key that stands alone wraps the whole, as in `{"product": {...}}`."""
    data, keys = json_at(item.document, item.row)[0], set(WRAPPERS)
    while isinstance(data, dict):
        inner = [*data] if len(data) == 1 else [key for key in data if key in WRAPPERS]
        if len(inner) != 1:
            break
        keys.add(key_of(inner[0]))
        data = data[inner[0]]
    return frozenset(keys)
