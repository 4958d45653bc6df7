"""Java and Kotlin: Maven and Gradle modules, and the roles that classes play in them."""

import re

from clawsweep.mapping.ecosystem import Ecosystem, Package, argument, folder_of, join, run_in, stem_of, upwards
from clawsweep.mapping.manifests import read_xml
from clawsweep.mapping.queries import Query, literals
from clawsweep.mapping.tree import Tree

from .roles import HERE, classes_by_role

# The assignment is the same in Kotlin and in Groovy, whose grammar is far quicker to load.
PROJECT_NAME = Query(HERE / "settings.scm", (rb"rootProject\.name",), "groovy")
_SETTINGS = ("settings.gradle.kts", "settings.gradle")
_FRAMEWORKS = {"springframework": "spring", "android": "android", "ktor": "ktor", "quarkus": "quarkus"}


def read_package(tree: Tree, manifest: str) -> Package:
    return _maven(tree, manifest) if manifest.endswith(".xml") else _gradle(tree, manifest)


def _maven(tree: Tree, manifest: str) -> Package:
    root, pom = folder_of(manifest), read_xml(tree, manifest)
    top = [folder for folder in upwards(root) if join(folder, "pom.xml") in tree][-1]
    maven = "./mvnw" if join(top, "mvnw") in tree else "mvn"
    maven += f" -pl {argument(root[len(top) :].lstrip('/'))} -am" if root != top else ""
    frameworks = _frameworks(" ".join(group.text or "" for group in pom.iterfind(".//{*}groupId")))
    commands: dict[str, str | None] = {
        "typecheck": run_in(top, f"{maven} compile"),
        "test": run_in(top, f"{maven} test"),
    }
    package = Package(pom.findtext("{*}artifactId", "").strip(), manifest, commands, "maven", frameworks)
    only = f"{commands['test']} -Dsurefire.failIfNoSpecifiedTests=false -Dtest="
    package.test_command = lambda path: only + argument(stem_of(path)) if _is_test_class(path) else None
    return package


def _gradle(tree: Tree, manifest: str) -> Package:
    root = folder_of(manifest)
    top = next((at for at in upwards(root) if tree.first(*(join(at, name) for name in _SETTINGS))), root)
    gradle = "./gradlew" if join(top, "gradlew") in tree else "gradle"
    gradle += f" -p {argument(root[len(top) :].lstrip('/'))}" if root != top else ""
    frameworks = _frameworks(
        " ".join(re.findall(r"(?m)^[ \t]*(?:id|alias|apply|android|implementation)\b.*", tree.text(manifest)))
    )
    commands: dict[str, str | None] = {
        "typecheck": run_in(top, f"{gradle} assemble"),
        "test": run_in(top, f"{gradle} test"),
    }
    name = _gradle_name(tree, root) if root == top else root[len(top) :].lstrip("/").replace("/", ":")
    package = Package(name, manifest, commands, "gradle", frameworks)
    if "android" not in frameworks:  # Android's `test` task only gathers others, and takes no filter
        only = f"{commands['test']} --tests "
        package.test_command = lambda path: only + argument(stem_of(path)) if _is_test_class(path) else None
    return package


def _gradle_name(tree: Tree, root: str) -> str:
    found = (match for name in _SETTINGS for match in tree.matches(join(root, name), PROJECT_NAME))
    return next((name for match in found for name in literals(match["name"])), "")


def _frameworks(text: str) -> list[str]:
    return [name for sign, name in _FRAMEWORKS.items() if sign in text]


def _is_test_class(path: str) -> bool:
    return "src/test/" in path and path.endswith((".java", ".kt")) and stem_of(path).endswith(("Test", "Tests"))


ECOSYSTEM = Ecosystem(
    "JVM",
    ("pom.xml", "build.gradle.kts", "build.gradle", *_SETTINGS),
    read_package,
    (classes_by_role,),
    settings=r"gradle\.properties|gradle/[\w.-]+\.toml|(?:gradlew|mvnw)(?:\.bat|\.cmd)?",
    suffixes=(".groovy", ".scala"),
)
