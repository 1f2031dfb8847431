"""A researcher's own paradigm, as a file."""

from PIL import Image

SHORT = """
feedback = false

[classes.subtraction]
text = "300 − 7"
instruction = "Count down, in sevens."
picture = "sums.png"

[classes."Left Hand"]

[rest]
text = "Nothing"

[timing]
imagery_s = 3
pause_s = 2
free_rest_s = 10
closed_eyes_s = 0

[blocks]
count = 2
trials_per_class = 2
rest_trials = 0
break_s = 5
"""
PICTURE_COLOUR = (200, 30, 30)


def write_paradigm(folder, text=SHORT):
    Image.new("RGB", (1200, 600), PICTURE_COLOUR).save(folder / "sums.png")
    path = folder / "own.toml"
    path.write_text(text, encoding="utf-8")
    return path
