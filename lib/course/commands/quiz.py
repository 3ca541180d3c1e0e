"""Export the quizzes for Moodle, Canvas or Anki, as JSON, or as a paper to print."""

import argparse
from pathlib import Path

from ..._support.errors import InputError
from .build import chapter_list


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument("action", choices=["export"])
    parser.add_argument(
        "--format", required=True, choices=["json", "moodle", "qti", "anki", "print"]
    )
    parser.add_argument(
        "--out",
        required=True,
        type=Path,
        metavar="FILE",
        help="in the formats' order: a .json, .xml, .zip, .apkg or .html file",
    )
    parser.add_argument(
        "--chapters",
        type=chapter_list,
        action="extend",
        metavar="2,9",
        help="export these chapters alone",
    )
    parser.add_argument(
        "--seed", type=int, default=0, help="picks variants and orders options (default: 0)"
    )


def run(args: argparse.Namespace) -> None:
    """Export the banks of the course in the current folder, or else of the installed one."""
    from ..book.files import find_course
    from ..quiz.bank import load_banks
    from ..quiz.exports import export

    folder = find_course() / "quizzes"
    banks = load_banks(folder)
    if not banks:
        raise InputError(f"{folder} holds no bank. docs/quizzes.md says how to write one.")
    if args.chapters:
        present = [bank.chapter for bank in banks]
        if missing := set(args.chapters) - set(present):
            raise InputError(f"Chapter {min(missing)} has no bank. Choose from {present}.")
        banks = [bank for bank in banks if bank.chapter in args.chapters]
    count = sum(len(bank.variants) for bank in banks)
    written = export(banks, args.format, args.seed, args.out)
    print(f"Wrote {count} questions from {folder} to {' and '.join(map(str, written))}")
