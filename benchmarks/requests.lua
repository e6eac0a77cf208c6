-- For wrk: posts the lines of a file in turn, each "PATH BODY", and counts the statuses.
local requests, sent, done_count, limit = {}, 0, 0, nil
local threads = {}
statuses = {}

function setup(thread) table.insert(threads, thread) end

function init(arguments)
  for line in io.lines(arguments[1]) do
    local path, body = line:match("(%S+) (.*)")
    table.insert(requests, wrk.format("POST", path, { ["Content-Type"] = "application/json" }, body))
  end
  limit = tonumber(arguments[2])
end

function request()
  sent = sent + 1
  return requests[(sent - 1) % #requests + 1]
end

function response(status)
  statuses[status] = (statuses[status] or 0) + 1
  done_count = done_count + 1
  if done_count == limit then
    io.write("finished\n")
    io.flush()
    wrk.thread:stop()
  end
end

function done(summary)
  io.write("microseconds ", summary.duration, "\n")
  io.write("status 0 ", summary.errors.connect + summary.errors.read + summary.errors.write, "\n")
  for status, count in pairs(threads[1]:get("statuses")) do
    io.write("status ", status, " ", count, "\n")
  end
end
