local ARCHIVES = { "%.whl$", "%.tar%.gz$", "%.tar%.bz2$", "%.tgz$", "%.zip$" }
local MOST_BLANK_LINES = 20

---Whether the buffer starts with a title such as `name 1.0__py3-none-any.whl → 1.1__….whl`.
---@param buf integer
---@return boolean
local function is_package_diff(buf)
  local lines = vim.api.nvim_buf_get_lines(buf, 0, MOST_BLANK_LINES + 5, false)
  while lines[1] and not lines[1]:find("%S") do
    table.remove(lines, 1)
  end
  local first = (lines[1] or ""):sub(1, 1000)
  local old, arrow = first:match("^%w[%w_.-]* (v?%d%S*) (%S+) v?%d%S*%s*$")
  if arrow ~= "→" and arrow ~= "->" then
    return false
  end
  -- `name 1.0 -> 1.1` alone is also the subject of many a commit.
  return (lines[2] == "" and vim.startswith(lines[5] or "", "@@ -"))
    or vim.iter(ARCHIVES):any(function(ending)
      return old:find(ending) ~= nil
    end)
end

---Whether a file named `series` is quilt's: it is in `patches`, or lists a patch.
---@param path string
---@param buf integer?
---@return boolean
local function is_quilt_series(path, buf)
  local lines = buf and buf >= 0 and vim.api.nvim_buf_get_lines(buf, 0, 200, false) or {}
  return vim.endswith(path, "/patches/series")
    or vim.iter(lines):any(function(line)
      local name = line:match("^%s*([^%s#]+)") or ""
      return vim.endswith(name, ".patch") or vim.endswith(name, ".diff")
    end)
end

vim.filetype.add({
  extension = { mbox = "mail", mbx = "mail" },
  pattern = {
    [".*%.dist%-info/RECORD"] = "wheelrecord",
    [".*/series"] = function(path, buf)
      return is_quilt_series(path, buf) and "quiltseries" or nil
    end,
    -- Not ".*": a second plugin with the same key would replace this entry.
    ["..*"] = function(_, buf)
      return buf and buf >= 0 and is_package_diff(buf) and "diff" or nil
    end,
  },
})
