"""Tells from a file's name, and sometimes its first bytes, whether it is code, settings, data or a store of secrets."""

import re

from clawsweep.repo.paths import name_of

_BACKUP = r"(?:[._-](?:backup|bak|old|orig|save|\d+))*~?"
_SECRET_NAME = re.compile(
    r"(?:\.env(?:[._-][\w.-]+)?|[\w.-]+\.env(?:\.(?:local|dev|development|prod|production|staging))?"
    r"|env\.(?:local|dev|development|prod|production|staging)|\.envrc(?:\.\w+)?|\.dev\.vars(?:\.\w+)?|\.flaskenv"
    r"|[._]netrc|\.(?:npmrc|pypirc|pgpass|htpasswd|git-credentials|dockercfg|s3cfg|boto|my\.cnf|secrets)"
    r"|\.vault[_-](?:token|pass\w*)(?:\.txt)?|kubeconfig(?:\.ya?ml)?"
    r"|id_(?:rsa|dsa|ecdsa|ed25519)(?:[_-][\w-]+)?|credentials(?:\.(?:json|toml|csv|txt))?|\.Renviron|\.terraformrc"
    r"|(?:(?:dev|prod|staging)\w*\.)?secrets?(?:\.(?:local|dev|prod|staging)\w*)?\.(?:json|ya?ml|toml|properties|txt)"
    r"|(?:client_secret_[\w.-]+|service[_-]account(?:[_-]key)?)\.json"
    r"|[^/]*\.(?:pem|key|p8|p12|pfx|jks|keystore|kdbx|ppk|tfvars(?:\.json)?|tfstate|kubeconfig|ovpn))"
    rf"{_BACKUP}\Z",
    re.IGNORECASE,
)
_SECRET_CONFIG = re.compile(rf"(?:^|/)(?:\.?kube/config|\.docker/config\.json){_BACKUP}\Z", re.IGNORECASE)
_EXAMPLE = re.compile(r"[._-](?:example|sample|template|dist)\Z")
# YAML in these folders is a program or a template, whatever it is called.
_YAML_PROGRAM = re.compile(r"(?:^|/)(?:\.(?:github|gitea|forgejo)/workflows|tasks|templates)/[^/]+\.ya?ml\Z")
_CODE = re.compile(
    # Build and deployment files.
    r"(?:^|/)(?:(?:Docker|Container|(?:GNU)?Make|Just|Jenkins|Rake|Gem|Pod|Fast|Vagrant|Proc|Brew|Caddy|Tilt|Earth"
    r"|Snake|Pip)file(?:[._-][\w.-]+)?|(?-i:BUILD|WORKSPACE|BUCK|SConstruct|SConscript|PKGBUILD)|CMakeLists\.txt"
    r"|meson\.build|go\.(?:mod|work)|pom\.xml|setup\.cfg|tox\.ini|requirements[\w.-]*\.(?:txt|in)|nginx[\w.-]*\.conf"
    r"|(?:package|composer|deno|vercel|[jt]sconfig[\w.-]*)\.jsonc?|(?:pyproject|Cargo|netlify|fly|wrangler)\.toml"
    r"|\.(?:htaccess|dockerignore)|crontab"
    r"|\.?(?:(?:docker-)?compose|gitlab-ci|travis|drone|woodpecker|(?:azure|bitbucket)-pipelines|cloudbuild|buildspec"
    r"|appveyor|action|serverless|skaffold|kustomization|Chart|Taskfile|pre-commit-config|goreleaser|pubspec|playbook"
    r"|openapi)(?:[._-][\w.-]+)?\.ya?ml)\Z"
    r"|\.(?:dockerfile|containerfile|mk|mak|am|ac|bzl|bazel|nix|hcl|bicep|nomad|rego|cue|jsonnet|libsonnet|sbt|gemspec"
    r"|podspec|rake|ru|(?:cs|fs|vb|vcx)proj|props|targets|service|timer"
    # Templates, styles, schemas, and languages that no mapper knows.
    r"|sql|ddl|pgsql|cql|prisma|graphql|gql|thrift|html?|css|scss|sass|less|j2|jinja2?|njk|twig|liquid|hbs|ejs|pug|haml"
    r"|slim|eex|jsp|tmpl|tpl|gotmpl|templ|xaml|xslt?|qml|awk|tcl|ksh|vbs|vim|el|lisp|scm|rkt|clj[sc]|elm|purs|gleam|cr"
    r"|coffee|pyx|pas|f90|adb|asm|v|sv|vhdl?|gd|glsl|hlsl|wgsl|metal|move|cairo|vy|pp)\Z"
    # Pipelines, deployments and migrations, by their folders.
    r"|(?:^|/)(?:\.(?:github|gitea|forgejo|gitlab|circleci|buildkite|woodpecker)|k8s|kubernetes|tasks|handlers|playbooks"
    r"|templates|migrations?|changelogs?)/.*\.(?:ya?ml|xml)\Z|(?:^|/)\.(?:husky|githooks)/[\w-]+\Z",
    re.IGNORECASE,
)
_DEPLOYMENT = re.compile(rb"^(?:apiVersion|AWSTemplateFormatVersion|openapi|- hosts|  hosts): ", re.MULTILINE)
_SETTINGS = re.compile(r"\.(?:ya?ml|toml|ini|cfg|conf|properties|sql)\Z", re.IGNORECASE)
_DATA = re.compile(
    r"\.(?:[ct]sv|psv|jsonl?|ndjson|(?:geo|topo)json|xml|txt|md|rst|log|out|dat|dump|har|svg|e?ps|pdf|rtf|map|snap"
    r"|golden|pot?|xlf|xliff|obj|stl|gltf|gpx|kml|fasta|vcf|arff|dic|patch|diff)\Z",
    re.IGNORECASE,
)
_MIGRATION = re.compile(r"migrat|(?:^|/)V\d+(?:[._]\d+)*__|\.(?:up|down)\.sql\Z", re.IGNORECASE)
_DUMP_NAME = re.compile(r"(?<![a-z])(?:\w*dump|backup|export|snapshot)s?(?![a-z])", re.IGNORECASE)
_DUMP_HEADER = re.compile(
    rb"^-- (?:\w+ ){1,3}dump\b|^PRAGMA foreign_keys=OFF;\s+BEGIN TRANSACTION|^COPY [^\n]{1,2000} FROM stdin",
    re.IGNORECASE | re.MULTILINE,
)
_ROWS = re.compile(rb"\b(?:INSERT|REPLACE)\b[^;]{1,2000}?\bVALUES\b", re.IGNORECASE)
_MOST_MIGRATION_BYTES = 100_000


def is_secret_file(path: str) -> bool:
    """Return whether files of this name exist to hold credentials."""
    is_named_so = _SECRET_NAME.match(name_of(path)) or ("/config" in path.lower() and _SECRET_CONFIG.search(path))
    return bool(is_named_so) and not (_EXAMPLE.search(path) or _YAML_PROGRAM.search(path))


def is_other_code(path: str, data: bytes) -> bool:
    """Return whether the file is code that no mapper reads: a script, build file, pipeline, migration or template."""
    is_deployment = path.endswith((".yml", ".yaml")) and _DEPLOYMENT.search(data, 0, 2000)
    return bool(data.startswith(b"#!") or is_deployment or _CODE.search(path))


def is_dump(path: str, data: bytes) -> bool:
    """Return whether the file is SQL that a program wrote to copy a database."""
    named = _DUMP_NAME.search(path) and not _MIGRATION.search(name_of(path)) and "migrations/" not in path
    return path.lower().endswith(".sql") and bool(named or _DUMP_HEADER.search(data))


def may_hold_rows(path: str, data: bytes) -> bool:
    """Return whether the file is SQL that may hold somebody's data. A short migration that inserts rows is code."""
    if not path.lower().endswith(".sql"):
        return False
    is_migration = _MIGRATION.search(path) and len(data) <= _MOST_MIGRATION_BYTES
    return is_dump(path, data) or (not is_migration and bool(_ROWS.search(data.replace(b"\0", b""))))


def may_be_code(path: str, data: bytes) -> bool:
    """Return whether the file is settings or SQL, of which only its author knows if it is code or private data."""
    return bool(_SETTINGS.search(path)) and not is_dump(path, data)


def is_data(path: str) -> bool:
    """Return whether the name is that of data or prose, so that a review which cannot read the file misses no code."""
    return bool(_DATA.search(path)) and not _CODE.search(path)
