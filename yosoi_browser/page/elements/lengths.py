"""How much a text says, in any script. A Chinese or Japanese character is a syllable or more."""

import regex

DENSE = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]")
UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]")
LETTERS_IN_A_CHARACTER = 3
CHARACTERS_IN_A_WORD = 2


def extra_letters(text: str) -> int:
    """How many more letters than it has characters the text would take in English."""
    return 0 if text.isascii() else (LETTERS_IN_A_CHARACTER - 1) * len(DENSE.findall(text))


def reading_length(text: str) -> int:
    return len(text) + extra_letters(text)


def word_count(text: str) -> int:
    unspaced = 0 if text.isascii() else len(UNSPACED.findall(text))
    return max(text.count(" ") + 1, unspaced // CHARACTERS_IN_A_WORD)
