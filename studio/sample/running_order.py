"""Holds the script of the sample newscast. Every person, place and event in it is invented.

Each line is one shot, and its length is fixed here, so tests can know the times without synthesising anything.
"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, NamedTuple

from analysis.timeline import Seconds, StoryKind

SAMPLE = Path(__file__).parents[2] / "newsreel" / "sample" / "sample-newscast.mp4"
INVENTED_NAMES = ("Quillhaven", "Krellow", "Ilvarren", "Zibberly", "Varnwick", "Szabrin")
"""These are said aloud, and are in no recogniser's vocabulary."""


class Person(NamedTuple):
    name: str
    job: str
    role: Literal["anchor", "reporter", "soundbite"]
    voice: str
    pitch: float = 1.0  # Piper has three voices here; the fourth is one of them played slower


ANCHOR = Person("Nora Vance", "Presenter", "anchor", "linda")
REPORTER = Person("Imogen Hartley", "Transport reporter", "reporter", "cori")
MAYOR = Person("Tobias Krellow", "Mayor of Quillhaven", "soundbite", "john", pitch=0.84)
SPORTS_REPORTER = Person("Daniel Reeve", "Sports reporter", "reporter", "john")


@dataclass(frozen=True)
class ScriptLine:
    scene: str
    seconds: Seconds
    speaker: Person | None = None
    text: str = ""
    named: bool = False  # the banner shows the speaker's name, not the story's headline
    dissolve: bool = False  # into this shot; otherwise a cut
    start: Seconds = 0.0


@dataclass(frozen=True)
class ScriptStory:
    name: str
    kind: StoryKind
    headline: str
    lines: tuple[ScriptLine, ...]

    @property
    def start(self) -> Seconds:
        return self.lines[0].start

    @property
    def end(self) -> Seconds:
        return round(self.lines[-1].start + self.lines[-1].seconds, 2)

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines if line.text)


def _in_running_order(*stories: ScriptStory) -> dict[str, ScriptStory]:
    timed, at = {}, 0.0
    for story in stories:
        lines = []
        for line in story.lines:
            lines.append(replace(line, start=at))
            at = round(at + line.seconds, 2)
        timed[story.name] = replace(story, lines=tuple(lines))
    return timed


# fmt: off
STORIES = _in_running_order(
    ScriptStory("greeting", StoryKind.OTHER, "", (
        ScriptLine("titles", 2.4),
        ScriptLine("desk", 5.8, ANCHOR, "Good evening, and welcome to Harbour News. I'm Nora Vance.", named=True),
    )),
    ScriptStory("bridge", StoryKind.NEWS, "Quillhaven bridge reopens after repairs", (
        ScriptLine("desk", 11.0, ANCHOR, "The Quillhaven bridge reopened to traffic this morning, two years after "
                   "engineers found cracks in its steel cables. Our reporter Imogen Hartley has more."),
        ScriptLine("bridge", 9.0, REPORTER, "The first buses crossed the river at dawn. The repairs cost forty million "
                   "dollars. The mayor, Tobias Krellow, says the bridge is now safe."),
        ScriptLine("mayor", 5.8, MAYOR, "We have replaced every cable. This bridge will carry our grandchildren.",
                   named=True),
        ScriptLine("riverside", 6.4, REPORTER, "The ferry that replaced the bridge will stop on Friday. "
                   "Imogen Hartley, Harbour News.", named=True),
    )),
    ScriptStory("nurses", StoryKind.NEWS, "Nurses vote to end hospital strike", (
        ScriptLine("desk", 5.0, ANCHOR, "In other news, nurses at the city hospital have voted to end their strike."),
        ScriptLine("hospital", 10.8, ANCHOR, "Their union accepted a pay rise of six percent, and the hospital "
                   "promised to hire eighty more nurses. Patients can book operations again from Monday."),
    )),
    ScriptStory("comet", StoryKind.NEWS, "Schoolgirl discovers a new comet", (
        ScriptLine("desk", 5.2, ANCHOR, "A schoolgirl has discovered a comet, using a telescope that she built "
                   "herself."),
        ScriptLine("night", 7.6, ANCHOR, "Astronomers have named it Comet Ilvarren. The comet will be visible in the "
                   "northern sky until March.", dissolve=True),
    )),
    ScriptStory("penguin", StoryKind.NEWS, "Escaped penguin found in park fountain", (
        ScriptLine("desk", 3.8, ANCHOR, "A penguin that escaped from the zoo has been found safe."),
        ScriptLine("park", 5.0, ANCHOR, "The penguin, called Zibberly, spent three days swimming in a park fountain."),
        ScriptLine("zoo", 4.6, ANCHOR, "Zoo keepers tempted her home with a bucket of sardines."),
    )),
    ScriptStory("football", StoryKind.SPORT, "Varnwick Rovers win the football cup", (
        ScriptLine("desk", 5.4, ANCHOR, "Turning now to sport, and the football cup final. Daniel Reeve reports."),
        ScriptLine("pitch", 10.4, SPORTS_REPORTER, "Varnwick Rovers have won the cup for the first time. They beat the "
                   "champions by two goals to one, when striker Mateo Szabrin scored in the last minute of the match."),
        ScriptLine("stadium", 6.6, SPORTS_REPORTER, "The team will show the trophy to their fans on Sunday. "
                   "Daniel Reeve, Harbour News.", named=True),
    )),
    ScriptStory("weather", StoryKind.WEATHER, "Storm brings heavy rain to the coast", (
        ScriptLine("desk", 2.8, ANCHOR, "And now, the weather forecast."),
        ScriptLine("storm", 5.0, ANCHOR, "A storm will bring heavy rain and strong winds to the coast tonight."),
        ScriptLine("forecast", 8.2, ANCHOR, "Tomorrow will be cooler, with showers and a high of twelve degrees. "
                   "The weekend looks dry and sunny."),
    )),
    ScriptStory("goodbye", StoryKind.OTHER, "", (
        ScriptLine("desk", 5.2, ANCHOR, "That's all from Harbour News. Thank you for watching, and good night."),
        ScriptLine("titles", 2.4, dissolve=True),
    )),
)
# fmt: on
DURATION = STORIES["goodbye"].end
