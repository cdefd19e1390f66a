//! HTTP: from a request to a file of the page, or to a call of the API.

use std::io::{self, Read};

use oxhttp::model::header::{self, HeaderName, HeaderValue};
use oxhttp::model::{Body, Method, Request, Response, StatusCode};
use oxhttp::{ListeningServer, Server};
use pan_config::error::{one_line, problem};
use pan_config::sys::disk::MAX_TEXT_BYTES;

use super::api::Api;
use super::assets;
use super::guard::Guard;

/// A layer that fits in a request is never too large to be read again.
const MAX_BODY_BYTES: u64 = MAX_TEXT_BYTES;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
                      connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
                      require-trusted-types-for 'script'; trusted-types 'none'";

type Refusal = (StatusCode, anyhow::Error);

pub fn start(guard: Guard, api: Api) -> io::Result<ListeningServer> {
    let address = guard.address;
    let refuse = |(status, error)| response(status, "text/plain; charset=utf-8", one_line(&error));
    Server::new(move |request| answer(&guard, &api, request).unwrap_or_else(refuse)).bind(address).spawn()
}

fn answer(guard: &Guard, api: &Api, request: &mut Request<Body>) -> Result<Response<Body>, Refusal> {
    let route = guard.admit(request).map_err(|error| (StatusCode::FORBIDDEN, error))?.to_owned();
    if request.method() == Method::POST && route == "api" {
        let call = serde_json::from_slice(&read_body(request.body_mut())?).map_err(malformed)?;
        let result = api.answer(call).map_err(|error| (StatusCode::UNPROCESSABLE_ENTITY, error))?;
        return Ok(response(StatusCode::OK, "application/json", result.to_string()));
    }
    match assets::find(&route).filter(|_| request.method() == Method::GET) {
        Some((content_type, text)) => Ok(response(StatusCode::OK, content_type, text)),
        None => {
            Err((StatusCode::NOT_FOUND, problem("no such page", "open the URL that pan dashboard printed")))
        }
    }
}

fn read_body(body: &mut Body) -> Result<Vec<u8>, Refusal> {
    let mut bytes = Vec::new();
    if body.take(MAX_BODY_BYTES + 1).read_to_end(&mut bytes).map_err(malformed)? as u64 > MAX_BODY_BYTES {
        let error = problem("the request is over the limit of 4 MiB", "make the text shorter");
        return Err((StatusCode::PAYLOAD_TOO_LARGE, error));
    }
    Ok(bytes)
}

fn malformed(error: impl std::error::Error) -> Refusal {
    (StatusCode::BAD_REQUEST, problem(format_args!("malformed request: {error}"), "reload the page"))
}

fn response(status: StatusCode, content_type: &'static str, body: impl Into<Body>) -> Response<Body> {
    let headers = [
        (header::CONTENT_TYPE, content_type),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-store"),
        (HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
    ];
    let mut response = Response::new(body.into());
    *response.status_mut() = status;
    response.headers_mut().extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}
