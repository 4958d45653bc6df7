import json

import pytest

from tests.mapping.support import Map


def package(*dependencies, **fields):
    return json.dumps({"dependencies": dict.fromkeys(dependencies, "1"), **fields})


def test_bins_scripts_and_tests(project):
    found = Map(
        project,
        {
            "package.json": package(
                name="@a/tool", bin="./dist/cli.js", scripts={"build": "tsc", "test": "vitest run"}
            ),
            "src/cli.ts": "export {}\n",
            "src/cli.test.ts": "export {}\n",
            "vite.config.ts": "export {}\n",
        },
    )
    assert found.files("Node command tool") == ["src/cli.test.ts", "src/cli.ts"]
    assert found["Node command tool"]["tests"][0]["command"] == "npm run test -- src/cli.test.ts"
    assert found.files("Node project @a/tool") == ["package.json", "vite.config.ts"]
    assert set(found.entries("command")) == {"tool", "npm run build", "npm run test"}


@pytest.mark.parametrize(
    ("root", "command"),
    [
        ({"package.json": package(workspaces=["libs/*"])}, "cd libs/a && npm run test"),
        ({"package.json": package(workspaces={"packages": ["libs/*"]}), "yarn.lock": ""}, "cd libs/a && yarn run test"),
        (
            {"pnpm-workspace.yaml": "packages:\n  - libs/*\n", "turbo.json": '{"tasks": {"test": {}}}'},
            "pnpm exec turbo run test --filter=a",
        ),
        (
            {"package.json": package(workspaces=["libs/*"]), "libs/a/project.json": '{"targets": {"test": {}}}'},
            "npx --no-install nx run a:test",
        ),
    ],
)
def test_workspace_members_have_their_own_commands(project, root, command):
    members = {"libs/a/package.json": package(name="a", scripts={"test": "jest"}), "libs/a/x.js": "", "libs/b/y.js": ""}
    found = Map(project, root | members)
    assert found.owner("libs/a/x.js")["commands"]["test"] == command
    assert found.owner("libs/b/y.js")["projectRoot"] == "libs/b"


def test_an_extension_is_one_feature_with_its_docs_as_context(project):
    files = ["extensions/chat/app.plugin.json", "extensions/chat/index.ts", "extensions/chat/package.json"]
    found = Map(
        project, dict.fromkeys([*files, "extensions/chat/README.md", "extensions/chat/test/index.test.ts"], "{}")
    )
    assert found.files("Extension chat") == files
    assert [file["path"] for file in found["Extension chat"]["contextFiles"]] == ["extensions/chat/README.md"]
    assert [test["path"] for test in found["Extension chat"]["tests"]] == ["extensions/chat/test/index.test.ts"]


def test_next_routes_in_a_monorepo(project):
    pages = ["src/app/(shop)/cart/page.tsx", "src/app/(shop)/cart/total.tsx", "src/app/api/[id]/route.ts"]
    pages += [
        "src/app/_private/page.tsx",
        "pages/index.tsx",
        "pages/_app.tsx",
        "pages/docs/[slug].tsx",
        "next.config.js",
    ]
    found = Map(project, {f"apps/web/{page}": "" for page in pages} | {"apps/other/pages/no.ts": ""})
    assert found.routes == {"/cart", "/api/[id]", "/", "/docs/[slug]"}
    assert len(found.files("Next.js route /cart")) == 2


def test_react_routes_lead_to_their_components(project):
    found = Map(
        project,
        {
            "package.json": package("react", "react-router-dom"),
            "src/App.tsx": """
import { Route } from "react-router-dom"
import Users from "./Users"
const User = lazy(() => import("@/User"))
const a = <Route path="/users">
  <Route index element={<Users />} />
  <Route path=":id" element={<Guard><User /></Guard>} />
</Route>
const b = createBrowserRouter([{ path: "/help", children: [{ path: "faq", Component: Faq }] }])
const notARoute = { path: "/tmp" }
""",
            **dict.fromkeys(["src/Users.tsx", "src/User.tsx", "src/components/Button.tsx"], ""),
        },
    )
    assert found.entries("route") == {
        "/users": "src/Users.tsx",
        "/users/:id": "src/User.tsx",
        "/help/faq": "src/App.tsx",
    }
    assert found["React components in src/components"]["kind"] == "ui-flow"


@pytest.mark.parametrize(
    ("framework", "main", "child", "routes"),
    [
        (
            "express",
            'const app = express()\napp.use("/api", auth, require("./child"))\napp.get("env")\n'
            'axios.get("/remote", options)\n// app.get("/old", h)\n',
            'const r = express.Router()\nr.route("/a").get(h).post(h)\nr.delete(`/b/:id`, h)\nmodule.exports = r\n',
            {"GET /api/a", "POST /api/a", "DELETE /api/b/:id"},
        ),
        (
            "fastify",
            'import child from "./child.js"\nconst app = Fastify()\napp.register(child, { prefix: "/v1" })\n',
            'export default async (fastify) => {\n  fastify.get<Q>("/a", h)\n'
            '  fastify.route({ method: ["PUT", "POST"], url: "/b", handler })\n}\n',
            {"GET /v1/a", "PUT /v1/b", "POST /v1/b"},
        ),
        (
            "hono",
            'import { books } from "./child"\nconst app = new Hono().basePath("/api")\napp.route("/books", books)\n',
            'export const books = new Hono<Env>().get("/", h).post("/:id", (c) => c.get("/x", 1))\n',
            {"GET /api/books", "POST /api/books/:id"},
        ),
    ],
)
def test_server_routes_have_the_prefixes_of_their_mounts(project, framework, main, child, routes):
    assert Map(project, {"package.json": package(framework), "main.ts": main, "child.ts": child}).routes == routes


def test_turbo_json_may_hold_comments(project):
    files = {
        "package.json": '{"workspaces": ["apps/*"]}',
        "turbo.json": '{\n  // What CI runs\n  "tasks": {"test": {},},\n}\n',
        "apps/web/package.json": '{"name": "web", "scripts": {"test": "jest"}}',
    }
    assert "turbo run test" in Map(project, files)["Node project web"]["commands"]["test"]
