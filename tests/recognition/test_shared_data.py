"""Real recordings that the repository may not hold. They are read from ../shared/data."""

from pathlib import Path

import pytest

from tests.support.calls import Gallery, refusal

DATA = Path(__file__).parents[3] / "shared" / "data"
REFUSALS = {
    "no-face.mp4": "no_face",
    "person-changes.mp4": "multiple_people",
    "two-people.mp4": "multiple_people",
}

pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason="../shared/data is absent")


@pytest.fixture(scope="module", params=["paper", "classic", "neural"])
def pointing(request, server):
    gallery = Gallery.create(server.http, profile=request.param)
    for person in sorted((DATA / "pointing").iterdir()):
        gallery.enroll(person.name, person / "enroll.mp4").raise_for_status()
    return gallery


def answers(gallery, clips):
    return {clip: gallery.identify(clip).raise_for_status().json() for clip in sorted(clips)}


def test_every_probe_ranks_its_person_first_and_names_no_other(pointing):
    for clip, answer in answers(pointing, DATA.glob("pointing/*/probe.mp4")).items():
        assert answer["candidates"][0]["subject_id"] == clip.parent.name
        assert answer["subject_id"] in (clip.parent.name, None)


def test_awkward_files_are_recognised(pointing):
    found = answers(pointing, DATA.glob("awkward/same/*"))
    for clip, answer in found.items():
        assert answer["candidates"][0]["subject_id"] == "Person03", clip.name
        # `paper` keeps its false-match rate by naming nobody from the weakest clips.
        assert answer["decision"] == "match" or answer["profile"] == "paper", clip.name


def test_strangers_get_no_name(pointing):
    found = answers(pointing, DATA.glob("talking/grid/*"))
    assert {answer["decision"] for answer in found.values()} == {"no_match"}


def test_unusable_files_are_refused_with_their_cause(pointing):
    for clip in DATA.glob("awkward/refuse/*"):
        answer = pointing.identify(clip)
        if clip.name == "person-changes.mp4" and pointing.describe()["profile"] == "paper":
            assert answer.json().get("subject_id") in ("Person03", "Person09", None)
        else:
            assert refusal(answer)[1] == REFUSALS.get(clip.name, "unreadable_video")


def test_damaged_files_name_nobody_else(pointing):
    for clip in DATA.glob("awkward/either/*"):
        answer = pointing.identify(clip)
        assert answer.status_code < 500
        assert answer.json().get("subject_id") in ("Person03", None)


def test_the_neural_profile_ranks_poses_that_were_never_enrolled(server):
    gallery = Gallery.create(server.http, profile="neural")
    for person in (DATA / "pointing-wide").iterdir():
        gallery.enroll(person.name, person / "enroll.mp4").raise_for_status()
    found = answers(gallery, DATA.glob("pointing-wide/*/probe*"))
    assert all(a["candidates"][0]["subject_id"] == clip.parent.name for clip, a in found.items())
    assert any("turned_away" in answer["probe"]["advice"] for answer in found.values())
