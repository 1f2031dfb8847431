from bci_app.acquisition.chunks import Marker
from bci_app.acquisition.markers import MarkerMeanings
from bci_app.live.cue_sources import StreamCues


def cues(timed, events=None):
    relabel = StreamCues(MarkerMeanings(events), imagery_s=4, rate_hz=100)
    markers = [each for time_s, text in timed for each in relabel((Marker(round(100 * time_s), text),))]
    return [(marker.sample / 100, marker.text) for marker in markers if MarkerMeanings().cue(marker.text)]


def test_a_marker_that_repeats_within_a_trial_is_one_cue_and_trials_end_to_end_are_two():
    timed = [(0, "769"), (2, "769"), (4, "769"), (8, "769"), (11.9, "769"), (13, "800"), (14, "769")]
    assert cues(timed) == [(0, "left_hand"), (8, "left_hand"), (11.9, "left_hand"), (13, "rest"), (14, "left_hand")]


def test_the_users_map_holds_for_the_recording_too():
    assert cues([(0, "left"), (5, "tongue")], {"left": "right_hand", "tongue": "ignore"}) == [(0, "right_hand")]
