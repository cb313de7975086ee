-- Sends the requests in a file, which NUL bytes separate, round and round.
-- Where one holds ten @ signs, a number that no other request has takes their place.
local requests, sent = {}, 0

function init(args)
  local file = assert(io.open(args[1], "rb"))
  for text in file:read("*a"):gmatch("%Z+") do
    local parts = {}
    for part in (text .. "@@@@@@@@@@"):gmatch("(.-)@@@@@@@@@@") do
      parts[#parts + 1] = part
    end
    requests[#requests + 1] = parts
  end
  sent = tonumber(args[2])
end

function request()
  sent = sent + 1
  local parts = requests[sent % #requests + 1]
  return #parts == 1 and parts[1] or table.concat(parts, string.format("%010d", sent))
end

function done(summary, latency)
  local e = summary.errors
  io.write(string.format("figures: %d %d %d %d %d %d\n", summary.requests, summary.bytes,
    e.connect + e.read + e.write + e.status + e.timeout, summary.duration, latency:percentile(50), latency:percentile(99)))
end
