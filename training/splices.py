"""How often a change of person is caught: the faces of two people's probes, one after the other."""

from itertools import pairwise

from facemotion.evaluation.cores import all_cores
from facemotion.evaluation.folder import list_clips, read_clips
from facemotion.profiles import PROFILES
from facemotion.recognition.pipeline import load_pipeline
from training.data import data_folder

SETS = ("pointing", "fei", "faces96", "orl")


def main() -> None:
    data = data_folder(__doc__)
    with all_cores() as cores:
        for profile in PROFILES:
            pipeline = load_pipeline(profile.name, data / "models")
            for name in SETS:
                clips = [clip for clip in list_clips(data / name) if clip.purpose == "probe"]
                readings, _ = read_clips(cores, clips, profile.name, data / "models")
                spliced = [a.crops + b.crops for a, b in pairwise(readings.values())]
                caught = sum(
                    profile.sameness.weakest_split(pipeline.describe(crops).identities).margin < 0
                    for crops in spliced
                )
                print(f"{profile.name}, {name}: {caught} of {len(spliced)}")


if __name__ == "__main__":
    main()
