#include "view/server/server.hpp"

#include <httplib.h>
#include <sys/random.h>

#include <charconv>

#include "core/runtime/text.hpp"
#include "view/pictures/inspection.hpp"
#include "view/server/page_files.hpp"
#include "view/server/protocol.hpp"

namespace mote {
namespace {

using httplib::Request;
using httplib::Response;

constexpr const char* loopback = "127.0.0.1";
/// A request for the state waits this long for a change.
constexpr Seconds longest_poll{20};
/// Each open connection holds a thread, and a browser opens six.
constexpr std::size_t connection_threads = 32;
constexpr std::size_t max_request_bytes = std::size_t{64} << 10U;
constexpr std::size_t sampled_points = 12'000;
enum HttpStatus { ok = 200, no_content = 204, bad_request = 400, forbidden = 403, not_found = 404, unavailable = 503 };

std::string random_token() {
    std::array<char, 16> bytes{};
    if (getentropy(bytes.data(), bytes.size()) != 0) throw Error("the system gives no random numbers for the address");
    return digest_of({bytes.data(), bytes.size()});
}

void send_json(const Json& json, Response& response) {
    // With a charset, the library does not spend time on compressing it.
    response.set_content(json.dump(-1, ' ', false, Json::error_handler_t::replace), "application/json; charset=utf-8");
}

void send_floats(const std::vector<float>& numbers, Response& response) {
    response.set_content(reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(float),
                         "application/octet-stream");
}

double number_in(const Request& request, const char* name, double limit = 1e15) {
    const std::optional<double> number = parse_number(request.get_param_value(name));
    if (!number || std::abs(*number) > limit)
        throw Error("'{}' must be a number from {:g} to {:g}", name, -limit, limit);
    return *number;
}

std::uint64_t whole_number_in(const Request& request, const char* name) {
    return static_cast<std::uint64_t>(std::abs(number_in(request, name)));
}

std::string content_type_of(std::string_view name) {
    if (name.ends_with(".svg")) return "image/svg+xml";
    return fmt::format("text/{}; charset=utf-8",
                       name.ends_with(".js") ? "javascript" : name.substr(name.rfind('.') + 1));
}

std::vector<float> floats_of(const std::vector<GuideLine>& lines) {
    std::vector<float> numbers;
    for (const GuideLine& line : lines) {
        for (const Vec3f& vector : {line.from.as<float>(), line.to.as<float>(), line.color})
            numbers.insert(numbers.end(), {vector.x, vector.y, vector.z});
    }
    return numbers;
}

std::optional<std::size_t> chosen_row(const Request& request, const AttributeTable& particles, const CameraView& view) {
    if (!request.has_param("id"))
        return pick_particle(particles, view, number_in(request, "x"), number_in(request, "y"),
                             number_in(request, "reach"));
    const std::string text = request.get_param_value("id");
    std::int64_t id = 0;
    if (std::from_chars(text.data(), text.data() + text.size(), id).ec != std::errc())
        throw Error("'id' must be a whole number");
    return row_with_id(particles, id);
}

}  // namespace

ViewServer::ViewServer(int port, std::string title, Session& session, ViewResources& resources)
    : title_(std::move(title)),
      session_(session),
      resources_(resources),
      token_(random_token()),
      server_(std::make_unique<httplib::Server>()) {
    server_->new_task_queue = [] { return new httplib::ThreadPool(connection_threads); };
    // The library's default, SO_REUSEPORT, would let two viewers share a port and each other's requests.
    server_->set_socket_options([](socket_t socket) {
        const int yes = 1;
        setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
    });
    server_->set_tcp_nodelay(true).set_keep_alive_max_count(100'000).set_payload_max_length(max_request_bytes);
    server_->set_default_headers(
        {{"Cache-Control", "no-store"},
         {"Content-Security-Policy", "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
         {"Referrer-Policy", "no-referrer"},
         {"X-Content-Type-Options", "nosniff"}});
    server_->set_pre_routing_handler([this](const Request& request, Response& response) {
        if (admits(request)) return httplib::Server::HandlerResponse::Unhandled;
        response.status = forbidden;
        response.set_content("Open the address that mote view printed.\n", "text/plain; charset=utf-8");
        return httplib::Server::HandlerResponse::Handled;
    });
    server_->set_exception_handler(
        [](const Request& /*request*/, Response& response, const std::exception_ptr& failure) {
            try {
                std::rethrow_exception(failure);
            } catch (const std::exception& error) {
                response.status = dynamic_cast<const Error*>(&error) != nullptr ? bad_request : unavailable;
                response.set_content(error.what(), "text/plain; charset=utf-8");
            }
        });
    add_state_routes();
    add_picture_routes();
    add_page_routes();

    const int bound =
        port == 0 ? server_->bind_to_any_port(loopback) : (server_->bind_to_port(loopback, port) ? port : -1);
    if (bound < 0)
        throw Error("--port {}: cannot listen on {}: {}", port, loopback, std::generic_category().message(errno));
    host_ = fmt::format("{}:{}", loopback, bound);
    thread_ = std::jthread([this] { server_->listen_after_bind(); });
    while (!server_->is_running()) std::this_thread::yield();
}

ViewServer::~ViewServer() { server_->stop(); }

// Checking the host keeps out a web site whose name has been pointed at this machine. The tokens are compared by their
// digests, so that the time taken tells nothing of the right one.
bool ViewServer::admits(const Request& request) const {
    const std::string host = request.get_header_value("Host");
    return (host == host_ || host + ":80" == host_) &&
           digest_of(request.path.substr(0, token_.size() + 1)) == digest_of("/" + token_);
}

void ViewServer::add_page_routes() {
    server_->Get("/" + token_,
                 [this](const Request& /*request*/, Response& response) { response.set_redirect(address()); });
    server_->Get("/" + token_ + "/([a-z.]{0,40})", [](const Request& request, Response& response) {
        const std::string name = request.matches[1].length() > 0 ? request.matches[1].str() : "index.html";
        response.status = not_found;
        for (const BuiltInFile& file : page_files()) {
            if (file.name != name) continue;
            response.status = ok;
            response.set_content(file.bytes.data(), file.bytes.size(), content_type_of(name));
        }
    });
}

void ViewServer::add_state_routes() {
    const std::string root = "/" + token_ + "/";
    server_->Get(root + "state", [this](const Request& request, Response& response) {
        if (request.has_param("after")) resources_.changes.wait_after(whole_number_in(request, "after"), longest_poll);
        send_json(json_of(session_.state(), title_), response);
    });
    server_->Post(root + "controls", [this](const Request& request, Response& response) {
        session_.set_controls(parse_controls(request.body));
        send_json(json_of(session_.state(), title_), response);
    });
    server_->Get(root + "counts", [this](const Request& /*request*/, Response& response) {
        const std::shared_ptr<const Source> source = session_.source();
        send_json(source && source->simulation() ? json_of(source->simulation()->series()) : Json::array(), response);
    });
}

void ViewServer::add_picture_routes() {
    using Handler = std::function<void(const Picture&, const Source&, const Request&, Response&)>;
    const auto add = [this](const char* name, const Handler& handle) {
        server_->Get(fmt::format("/{}/{}", token_, name), [this, handle](const Request& request, Response& response) {
            const std::optional<Picture> picture = session_.picture(whole_number_in(request, "picture"));
            if (picture)
                with_threads(resources_.threads, [&] { handle(*picture, *session_.source(), request, response); });
            // A handler that has nothing to send sets no type.
            if (!response.has_header("Content-Type")) response.status = no_content;
        });
    };
    add("picture",
        [this](const Picture& picture, const Source& /*source*/, const Request& request, Response& response) {
            const auto jpeg =
                session_.jpeg(picture.id, {request.get_param_value("layer"), number_in(request, "exposure", 40)});
            if (!jpeg) return;
            response.set_header("X-Picture", json_of(picture).dump());
            response.set_content(*jpeg, "image/jpeg");
        });
    add("pixel", [](const Picture& picture, const Source& /*source*/, const Request& request, Response& response) {
        const std::string layer = request.get_param_value("layer");
        const auto [width, height] = picture.rendering.size;
        if (picture.has_layer(layer))
            send_json(json_of_pixel(*picture.rendering.layers->find(layer), number_in(request, "x") / width,
                                    number_in(request, "y") / height),
                      response);
    });
    add("guides", [](const Picture& picture, const Source& source, const Request& /*request*/, Response& response) {
        if (const auto& viewpoint = picture.rendering.viewpoint)
            send_floats(floats_of(source.guides(picture.request.frame, viewpoint->view)), response);
    });
    add("points", [](const Picture& picture, const Source& source, const Request& /*request*/, Response& response) {
        if (const auto particles = source.particles(picture.request.frame))
            send_floats(sample_points(*particles, sampled_points), response);
    });
    add("particle", [](const Picture& picture, const Source& source, const Request& request, Response& response) {
        const auto particles = source.particles(picture.request.frame);
        if (!particles || !picture.rendering.viewpoint) return;
        const std::optional<std::size_t> row = chosen_row(request, *particles, picture.rendering.viewpoint->view);
        send_json(row ? json_of_particle(*particles, *row) : Json{{"id", nullptr}}, response);
    });
}

}  // namespace mote
