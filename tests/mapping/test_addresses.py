"""Routes whose address is put together from several places. None may be invented."""

import json

from tests.mapping.support import Map


def npm(*names):
    return {"package.json": json.dumps({"dependencies": dict.fromkeys(names, "1")})}


def router(route):
    return f"const router = require('express').Router();\nrouter.get('{route}', h);\nmodule.exports = router;\n"


def test_express_prefixes_from_constants(project):
    app = """const express = require('express');
        const users = require('./users'), orders = require('./orders'), { API } = require('./paths');
        const app = express();
        app.use(API, users);
        app.use(config.prefix, orders);
        app.use(`${API}/admin`, auth, require('./admin'));
        app.use(auth, require('./open'));
        app.get(['/a', '/b'], h);
        const add = (path) => app.get(path, h);
        class Posts { start() { this.router.get('/posts', this.list); } }
    """
    routers = {f"{name}.js": router(f"/{name[0]}") for name in ("users", "orders", "admin", "open")}
    found = Map(project, npm("express") | routers | {"app.js": app, "paths.js": "const API = '/v1';\n"})
    addresses = ["/v1/u", "/{config.prefix}/o", "/v1/admin/a", "/o", "/a", "/b", "/posts"]
    assert found.routes == {f"GET {address}" for address in addresses}


def test_the_calls_of_an_http_client_are_no_routes(project):
    client = """const instance = axios.create({});
        instance.post('/users', body);
        this.instance.get('/users', { params });
        this.http.post('/ids', items.map(item => item.id));
    """
    user = "import instance from './client';\ninstance.put('/users', body);\n"
    assert not Map(project, npm("express") | {"client.js": client, "user.js": user}).routes


def test_fastify_plugins_in_place_and_autoloaded(project):
    app = """module.exports = async function (fastify) {
        fastify.register(AutoLoad, { dir: path.join(__dirname, 'routes'), options: { prefix: '/api' } });
        fastify.register(async (child) => { child.get('/a', async () => 1) }, { prefix: '/v1' })
               .register(async (instance) => { instance.get('/b', handler) }, { prefix: '/v2' });
    }"""
    plugin = "module.exports = async (fastify) => { fastify.get('/', handler) }"
    found = Map(project, npm("fastify") | {"app.js": app, "routes/books/index.js": plugin})
    assert found.routes == {"GET /v1/a", "GET /v2/b", "GET /api/books"}


def test_a_chained_hono_route_keeps_the_address(project):
    source = "const app = new Hono()\napp.get('/a', read).post(write)\n"
    assert Map(project, npm("hono") | {"app.ts": source}).routes == {"GET /a", "POST /a"}


def test_next_intercepting_routes_and_lazy_react_routes(project):
    pages = ["@modal/(.)a/[id]", "feed/(..)b", "x/y/(...)c", "x/y/(..)(..)d"]
    lazy = "import { r } from 'react-router'\nr([{ path: '/x', children: [{ path: 'y', lazy: () => import('./Y') }] }])"
    files = {f"app/{page}/page.tsx": "" for page in pages} | {"routes.tsx": lazy, "Y.tsx": ""}
    found = Map(project, npm("next") | files)
    assert found.routes == {"/a/[id]", "/b", "/c", "/d", "/x/y"}
    assert found.entries("route")["/x/y"] == "Y.tsx"


def test_rails_shallow_resources_concerns_and_drawn_files(project):
    routes = """Rails.application.routes.draw do
      concern(:likeable) { resources :likes, only: :create }
      resources :photos, :books, only: :index
      resources :people, only: [], shallow: true, concerns: :likeable do
        resources :notes, only: %i[index show]
      end
      scope(PREFIX) { get "ping", to: "a#b" }
      namespace(:admin) { draw :admin }
    end"""
    drawn = "shallow do\n resources(:blogs, only: []) { resources :posts, only: :destroy }\nend\n"
    found = Map(project, {"Gemfile": "", "config/routes.rb": routes, "config/routes/admin.rb": drawn})
    assert found.routes == {
        *("GET /photos", "GET /books", "GET /people/:person_id/notes", "GET /notes/:id"),
        *("POST /people/:person_id/likes", "GET /{PREFIX}/ping", "DELETE /admin/posts/:id"),
    }


def test_laravel_resource_options_and_included_files(project):
    web = """<?php
        Route::resource('photos', A::class, ['only' => ['index']]);
        Route::apiResource('posts.notes', A::class)->shallow()->only('index', 'show');
        Route::resource('users', A::class)->parameters(['users' => 'admin'])->only(['show']);
        Route::apiResources(['tags' => A::class, 'pins' => B::class], ['only' => ['store']]);
        Route::group(['prefix' => $admin], function () { Route::get('/home', A::class); });
        Route::prefix('v1')->group(base_path('routes/v1.php'));
        Route::prefix('account')->group(function () { require __DIR__.'/auth.php'; });
    """
    files = {f"routes/{name}.php": f"<?php Route::get('{name}', A::class);" for name in ("v1", "auth", "api")}
    files["bootstrap/app.php"] = "<?php configure()->withRouting(apiPrefix: 'rest');"
    assert Map(project, files | {"composer.json": "{}", "artisan": "", "routes/web.php": web}).routes == {
        *("GET /photos", "GET /posts/{post}/notes", "GET /notes/{note}", "GET /users/{admin}", "POST /tags"),
        *("POST /pins", "GET /{$admin}/home", "GET /v1/v1", "GET /account/auth", "GET /rest/api"),
    }


def test_aspnet_inherited_routes_areas_and_constants(project):
    files = {
        "Web.csproj": "<Project />",
        "Base.cs": '[Route("api/[controller]")] abstract class Base : ControllerBase {}',
        "Todo.cs": "class TodoController : Base { [HttpPost] void Add() {} }",
        "Users.cs": '[Route(Paths.Users)] class UsersController { [HttpGet("me")] void Me() {} }',
        "Cart.cs": '[Area("Shop"), Route("[area]/[action]")] class Cart { [HttpGet] void ListAsync() {} }',
        "Group.cs": 'class G { void Map(RouteGroupBuilder group) { group.MapGet("/{id}", One); } }',
    }
    assert Map(project, files).routes == {
        "POST /api/Todo",
        "GET /{Paths.Users}/me",
        "GET /Shop/List",
        "GET /{group}/{id}",
    }


def test_spring_constants_and_rest_clients(project):
    files = {
        "A.java": '@RestController @RequestMapping(Paths.API) class A { @GetMapping("/a") void a() {} }',
        "B.java": '@Path("/remote") @RegisterRestClient interface B { @GET @Path("/b") void b(); }',
    }
    assert Map(project, files | {"pom.xml": "<project/>"}).routes == {"GET /{Paths.API}/a"}


def test_python_decorators_of_other_libraries_and_unknown_methods(project):
    app = """app = Flask(__name__)
@uplink.get("/users")
def users(): ...
@app.route("/a", methods=VERBS)
def a(): ...
"""
    assert Map(project, {"requirements.txt": "flask\n", "app.py": app}).routes == {"{methods} /a"}


def test_hono_routes_with_their_methods_as_an_argument(project):
    source = "const app = new Hono()\napp.on(['PUT', 'PURGE'], '/a', h)\napp.on('GET', ['/b'], h)\napp.on('error', h)\n"
    assert Map(project, npm("hono") | {"app.ts": source}).routes == {"PUT /a", "PURGE /a", "GET /b"}


def test_the_routers_of_django_rest_framework(project):
    files = {
        "urls.py": "from api import router\n"
        "urlpatterns = [path('v1/', include(router.urls)), path('v2/', include('shop.urls'))]\n",
        "api.py": "from shop import views\nrouter = DefaultRouter()\nrouter.register(r'users', views.Users)\n",
        "shop/urls.py": "from .views import Carts\nrouter.register('carts', Carts)\nurlpatterns = router.urls\n",
        "shop/views.py": "class Users: ...\nclass Carts: ...\n",
    }
    assert Map(project, files).entries("route") == dict.fromkeys(["/v1/users/", "/v2/carts/"], "shop/views.py")


def test_a_nested_aspnet_class_has_only_its_own_prefix(project):
    source = '[Route("a")] class A { [HttpGet] void F() {} [Route("b")] class B { [HttpPost] void G() {} } }'
    assert Map(project, {"Web.csproj": "<Project />", "A.cs": source}).routes == {"GET /a", "POST /b"}
