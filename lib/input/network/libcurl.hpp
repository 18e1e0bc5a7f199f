// The parts of libcurl that the reader uses. They are loaded when the first URL is opened.
#pragma once

#include "input/lazy_function.hpp"

#include <curl/curl.h>

namespace mjpegcl::input {

inline constexpr const char* libcurl = "libcurl.so.4";

MJPEGCL_LAZY_FUNCTION(libcurl, curl_easy_cleanup);
MJPEGCL_LAZY_FUNCTION(libcurl, curl_easy_getinfo);
MJPEGCL_LAZY_FUNCTION(libcurl, curl_easy_init);
MJPEGCL_LAZY_FUNCTION(libcurl, curl_easy_recv);
MJPEGCL_LAZY_FUNCTION(libcurl, curl_easy_send);
MJPEGCL_LAZY_FUNCTION(libcurl, curl_easy_setopt);
MJPEGCL_LAZY_FUNCTION(libcurl, curl_easy_strerror);
MJPEGCL_LAZY_FUNCTION(libcurl, curl_free);
MJPEGCL_LAZY_FUNCTION(libcurl, curl_global_init);
MJPEGCL_LAZY_FUNCTION(libcurl, curl_multi_add_handle);
MJPEGCL_LAZY_FUNCTION(libcurl, curl_multi_cleanup);
MJPEGCL_LAZY_FUNCTION(libcurl, curl_multi_info_read);
MJPEGCL_LAZY_FUNCTION(libcurl, curl_multi_init);
MJPEGCL_LAZY_FUNCTION(libcurl, curl_multi_perform);
MJPEGCL_LAZY_FUNCTION(libcurl, curl_multi_poll);
MJPEGCL_LAZY_FUNCTION(libcurl, curl_multi_remove_handle);
MJPEGCL_LAZY_FUNCTION(libcurl, curl_multi_strerror);
MJPEGCL_LAZY_FUNCTION(libcurl, curl_url);
MJPEGCL_LAZY_FUNCTION(libcurl, curl_url_cleanup);
MJPEGCL_LAZY_FUNCTION(libcurl, curl_url_get);
MJPEGCL_LAZY_FUNCTION(libcurl, curl_url_set);

} // namespace mjpegcl::input
