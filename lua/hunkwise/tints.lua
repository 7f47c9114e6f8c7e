-- Tells added and removed lines by their shape, at once, so that tints never lag behind scrolling.
local M = {}

---How far back to look for a hunk's header. After so many lines of its shape, we are in a hunk.
local LEAD = 300

---@alias hunkwise.Tint "HunkwiseAdded"|"HunkwiseRemoved"

---A pattern that captures the marks of a body line, if `line` starts a hunk.
---@param line string
---@return string?
local function body_after(line)
  local signs = line:match("^@(@+) %-%d")
  if signs then
    return "^(" .. ("[-+ \\]"):rep(math.min(#signs, 32)) .. ")"
  elseif line:find("^%d+,?%d*[acd]%d+,?%d*%s*$") then
    return "^([<>\\])"
  elseif line:find("^%*%*%* %d+,?%d* %*%*%*%*") or line:find("^%-%-%- %d+,?%d* %-%-%-%-") then
    return "^([-+! \\]) "
  end
end

---Whether a line that starts like a removed one is a file's header or a mail's signature.
---@param lines string[]
---@param index integer
---@return boolean
local function ends_hunk(lines, index)
  local line, second, third = lines[index], lines[index + 1] or "", lines[index + 2] or ""
  if line:find("^%-%- \r?$") then
    return second:find("^[^-+ \\@]") ~= nil
  end
  return (line:find("^%-%-%- ") and second:find("^%+%+%+ ") and third:find("^@@")) ~= nil
end

---@param buf integer
---@param first integer From 0.
---@param last integer Excluded.
---@return table<integer, hunkwise.Tint> by_row
function M.of(buf, first, last)
  local start = math.max(0, first - LEAD)
  local lines = vim.api.nvim_buf_get_lines(buf, start, last + 2, false)
  local body = start > 0 and body_after("@@ -1") or nil
  local tints = {}
  for index, line in ipairs(lines) do
    local opened = body_after(line)
    local marks = body and not opened and not ends_hunk(lines, index) and line:match(body)
    if marks then
      tints[start + index - 1] = marks:find("[-<]") and "HunkwiseRemoved"
        or marks:find("[+>]") and "HunkwiseAdded"
        or nil
    elseif not (line:find("^%s*$") or (line == "---" and body == "^([<>\\])")) then
      body = opened
    end
  end
  return tints
end

return M
