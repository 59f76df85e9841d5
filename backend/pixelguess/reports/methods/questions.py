"""What participants were asked, besides the task."""

from pixelguess.reports.methods.sentences import Sentences
from pixelguess.studies.protocol import Protocol
from pixelguess.studies.questions import Question
from pixelguess.wording import listed


def asked(design: Protocol) -> Sentences:
    for when in ("before", "after"):
        if questions := [_described(each) for each in design.questions if each.when == when]:
            yield f"{when.capitalize()} the task, participants were asked {listed(questions)}."


def _described(question: Question) -> str:
    ends = zip(question.limits, (question.least_label, question.most_label), strict=True)
    answer = {
        "number": "a number",
        "choice": question.choices and listed((f"“{it}”" for it in question.choices), "or"),
        "scale": " to ".join(f"{end}" + f" “{label}”" * bool(label) for end, label in ends),
        "text": "free text",
    }[question.kind]
    return f"“{question.text}” ({answer}; {'required' if question.required else 'optional'})"
