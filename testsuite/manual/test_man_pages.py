"""The man pages and the packages say what the programs do."""

import re
import unittest

from programs import BUILD, PROGRAMS, TOP, Option, choices_of, options_of, run, specification_tags


def entries(page: str) -> dict[str, str]:
    """The text of each tagged paragraph by its tag, both without markup."""
    text = (BUILD / "doc/man" / page).read_text().replace("\\-", "-")
    return {re.sub(r'^\.\w+ |\\f.|[][" ]', "", tag): body
            for tag, body in re.findall(r"^\.TP\n(.*)\n((?:(?!\.(?:TP|SS|SH|PP)).*\n)+)", text, re.MULTILINE)}


def spelt(option: Option) -> str:
    return (f"-{option.letter}," if option.letter else "") + f"--{option.name}={option.value}".removesuffix("=")


class ManPages(unittest.TestCase):
    def test_list_the_options_of_help(self) -> None:
        for program in PROGRAMS:
            with self.subTest(f"doc/man/{program}.1.man"):
                self.assertCountEqual([tag for tag in entries(f"{program}.1") if tag.startswith("-")],
                                      map(spelt, options_of(program)))

    def test_name_every_choice(self) -> None:
        described = entries("opreport.1")
        for option in options_of("opreport"):
            if option.name in ("demangle", "format", "merge", "separate", "sort"):
                self.assertEqual(choices_of(option.name) - set(described[spelt(option)].split()), set())

    def test_list_the_tags_of_a_specification(self) -> None:
        self.assertCountEqual([tag.split(":")[0] for tag in entries("opsift-profile-spec.7")], specification_tags())


class Version(unittest.TestCase):
    def test_is_that_of_the_packages(self) -> None:
        version = run(["opreport", "--version"], BUILD).stdout.splitlines()[0].removeprefix("opreport: opsift ")
        self.assertRegex((TOP / "opsift.spec").read_text(), rf"\nVersion: +{re.escape(version)}\n")
        # A distribution adds its own revision.
        self.assertRegex((TOP / "debian/changelog").read_text(), rf"^opsift \((\d+:)?{re.escape(version)}\D")

    def test_says_whether_rust_names_are_demangled(self) -> None:
        version = run(["opreport", "--version"], BUILD).stdout
        report = run(["sh", "-c", "echo _RNvCs1234_3foo3bar 1 | opreport -l --input -"], BUILD).stdout
        self.assertRegex(version, r"\nwith(out)? libiberty: .*\nwith(out)? debuginfod: ")
        self.assertEqual("foo::bar" in report, "with libiberty" in version)
        self.assertEqual("built without libiberty" in report, "without libiberty" in version)
