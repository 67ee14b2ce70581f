import numpy as np
import pytest

from facemotion.media.sampling import LONGEST_GAP_SECONDS, MOST_LOOKS, Timeline


def timeline(stamps, key_every):
    count = len(stamps)
    keys = [index % key_every == 0 for index in range(count)]
    return Timeline.from_packets(list(range(count)), list(stamps), keys)


def test_key_frames_are_enough_where_there_is_one_a_second():
    assert timeline(np.arange(150) / 30, 30).sample(4) == [0, 30, 60, 90, 120]


@pytest.mark.parametrize("key_every", [1, 12, 30, 44, 57, 60, 250])
@pytest.mark.parametrize("seconds", [2, 3.3, 5, 9.9, 25])
def test_a_short_clip_is_never_out_of_sight_for_long(key_every, seconds):
    line = timeline(np.arange(seconds * 30) / 30, key_every)
    looks = [0, *line.seconds[line.sample(4)], line.seconds[-1]]
    assert np.diff(looks).max() <= LONGEST_GAP_SECONDS


def test_frames_are_spread_by_time_and_not_by_number():
    line = timeline(np.concatenate([np.arange(120) / 120, 1 + np.arange(30) / 10]), 1000)
    assert line.seconds[line.sample(4)] == pytest.approx([0, 1, 2, 3], abs=0.11)


def test_a_long_clip_gets_a_bounded_number_of_looks():
    assert len(timeline(np.arange(9000) / 30, 30).sample(4)) == MOST_LOOKS


def test_a_late_start_and_a_jump_of_the_clock_are_not_footage():
    stamps = np.concatenate([5000 + np.arange(30) / 30, 9000 + np.arange(30) / 30])
    assert timeline(stamps, 30).duration < 5
