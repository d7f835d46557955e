#pragma once

#include <thread>

#include "view/session.hpp"

namespace httplib {
class Server;
struct Request;
}  // namespace httplib

namespace mote {

/// Serves a session's page and pictures on 127.0.0.1, to those who know its address.
class ViewServer {
public:
    /// Port 0 takes a free one. Throws Error if it cannot listen.
    ViewServer(int port, std::string title, Session& session, ViewResources& resources);
    ~ViewServer();
    ViewServer(const ViewServer&) = delete;
    ViewServer& operator=(const ViewServer&) = delete;

    std::string address() const { return fmt::format("http://{}/{}/", host_, token_); }

private:
    bool admits(const httplib::Request& request) const;
    void add_page_routes();
    void add_state_routes();
    void add_picture_routes();

    std::string title_;
    Session& session_;
    ViewResources& resources_;
    std::string token_, host_;
    std::unique_ptr<httplib::Server> server_;
    std::jthread thread_;
};

}  // namespace mote
