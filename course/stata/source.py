"""Text as it is pasted from a slide, a do-file or a log, made into one line for each command."""

import re

from course import errors

MOST_CHARACTERS = 200_000

# What a Japanese keyboard or a word processor puts in place of plain characters.
QUOTES = str.maketrans("“”＂", '"""')
PLAIN = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
PLAIN |= {ord(wide): ord(plain) for wide, plain in zip("\u3000\xa0\t−–", "   --", strict=True)}
INVISIBLE = re.compile("[\ufeff\u200b]")

STRING = r'"[^"\n]*"'
COMMENT = re.compile(
    rf"(?P<string>{STRING})"
    r"|(?P<block>/\*(?:.*?(?P<closed>\*/)|.*))"
    r"|(?P<continued>///[^\n]*\n?)"
    r"|(?P<rest>(?<!\S)//[^\n]*|^ *\*[^\n]*)",
    re.DOTALL | re.MULTILINE,
)
PROMPT = re.compile(r" *\.( |$)")


def command_lines(text: str) -> list[tuple[str, bool]]:
    """Each command, and whether it may be output instead: in a log, a line with no prompt."""
    if not isinstance(text, str):
        raise errors.InputError(f"Give the commands as text, not {errors.brief(text)}.")
    if len(text) > MOST_CHARACTERS:
        raise errors.InputError(
            f"The text has {len(text):,} characters, and the limit is {MOST_CHARACTERS:,}. "
            "Run it in parts."
        )
    lines = _join_wrapped(_plain(text).splitlines())
    is_log = any(PROMPT.match(line) for line in lines)
    # The mark keeps track of the prompts while comments, which may span lines, are taken out.
    marked = "\n".join(PROMPT.sub("\r", line, 1) if PROMPT.match(line) else line for line in lines)
    marked = re.sub(r"\r *\*", "*", marked)
    found = COMMENT.sub(_without_comment, marked).split("\n")
    commands = [(line.replace("\r", " ").strip(), is_log and line[:1] != "\r") for line in found]
    return [(command, unprompted) for command, unprompted in commands if command]


def _plain(text: str) -> str:
    """Quoted text stays as it is, since it may be a file's name or a value in the data."""
    parts = re.split(f"({STRING})", INVISIBLE.sub("", text).translate(QUOTES))
    parts[::2] = [part.translate(PLAIN) for part in parts[::2]]
    return "".join(parts)


def _join_wrapped(lines: list[str]) -> list[str]:
    """A log starts a line with "> " after ///, and also where it cut a long line, even mid-word."""
    joined: list[str] = []
    for line in lines:
        rest = re.match(r" *> ?(.*)", line)
        if not (rest and joined):
            joined.append(line)
        elif "///" not in joined[-1]:
            joined[-1] += rest[1]
        else:
            joined.append(rest[1])
    return joined


def _without_comment(found: re.Match[str]) -> str:
    if found["block"] and not found["closed"]:
        raise errors.InputError("A comment is opened with /* and never closed with */.")
    return found["string"] or " "
