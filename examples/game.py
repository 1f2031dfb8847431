"""A game driven by decisions: steer the basket under each apple with your left and right hand.

python examples/game.py USER STREAM
"""

import sys

import bci_app

WIDTH = 9
APPLES = (6, 2, 7, 3)
STEPS = {"left_hand": -1, "right_hand": 1}
# While a command is held, the basket moves one place in this time.
STEP_S = 0.5


def play(user, stream, apples=APPLES, seconds=120):
    """Return how many apples were caught before the time ran out."""
    basket = WIDTH // 2
    caught = 0
    moved_s = 0.0
    draw(basket, apples[0])
    for decision in bci_app.decisions(user, stream, seconds=seconds):
        # There is no command at rest or on a bad signal, so the basket then stays still.
        if decision.command not in STEPS or decision.time_s - moved_s < STEP_S:
            continue
        moved_s = decision.time_s
        basket = min(max(basket + STEPS[decision.command], 0), WIDTH - 1)
        if basket == apples[caught]:
            caught += 1
        if caught == len(apples):
            break
        draw(basket, apples[caught])
    print(f"You caught {caught} of {len(apples)} apples.")
    return caught


def draw(basket, apple):
    print(" ".join("U" if place == basket else "o" if place == apple else "." for place in range(WIDTH)))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    play(*sys.argv[1:])
