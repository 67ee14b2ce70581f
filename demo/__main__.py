"""Write sample clips to samples/, then enroll and identify them on a throwaway service."""

from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
from rich.console import Console
from rich.table import Table

from demo.clips import write_person
from demo.server import Server
from facemotion.schemas.answers import Identification
from facemotion.settings import load_settings

SAMPLES = Path("samples")
# Made-up names for people of the ORL database.
ENROLLED = {"ada": 10, "alan": 2, "edsger": 7, "grace": 35}
STRANGER = 5
COLLECTION = "/v1/collections/default"


def main() -> None:
    console = Console()
    for name, person in (ENROLLED | {"stranger": STRANGER}).items():
        write_person(SAMPLES / name, person)
    console.print(f"Wrote enroll.mp4 and probe.mp4 for five people in {SAMPLES}/.")

    models = load_settings().model_folder
    with (
        TemporaryDirectory() as folder,
        Server(Path(folder), model_dir=models, workers=1) as server,
    ):
        for name in ENROLLED:
            path = f"{COLLECTION}/subjects/{name}/enrollments"
            profile = upload(server.http, path, SAMPLES / name / "enroll.mp4").json()["profile"]
            console.print(f"Enrolled {name} with the {profile} profile.")
        for name in ("ada", "stranger"):
            clip = SAMPLES / name / "probe.mp4"
            response = upload(server.http, f"{COLLECTION}/identify", clip)
            answer = Identification.model_validate_json(response.content)
            console.print(f"\n{clip}: {answer.decision} (a match needs {answer.threshold:.1f})")
            console.print(ranking(answer))


def upload(http: httpx.Client, path: str, clip: Path) -> httpx.Response:
    return http.post(path, files={"video": clip.read_bytes()}).raise_for_status()


def ranking(answer: Identification) -> Table:
    table = Table("rank", "subject", "score", "Kernel RAD", "similarity")
    for each in answer.candidates:
        figures = (f"{figure:.2f}" for figure in (each.score, each.rad, each.similarity))
        table.add_row(str(each.rank), each.subject_id, *figures)
    return table


if __name__ == "__main__":
    main()
