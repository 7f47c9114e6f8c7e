-- Follows each review, and keeps its bar, its notes and its contradicted files drawn.
local notes = require("hunkwise.notes")
local options = require("hunkwise.options")
local panes = require("hunkwise.panes")
local server = require("hunkwise.server")

local M = {}

local PAUSE_MS = 300

local namespace = vim.api.nvim_create_namespace("hunkwise.verdicts")

---The latest result of `changedFiles` for each diff's buffer, with a count of the `contradicted`.
---@type table<integer, table>
local reviews = {}

---@param buf integer A diff, or one of its panes.
---@return table?
function M.of(buf)
  return reviews[panes.diff_of(buf)]
end

---The entry of `changedFiles` that a pane shows.
---@param buf integer
---@return table?
function M.file_of(buf)
  local pane, found = panes.get(buf), nil
  for _, file in ipairs(pane and M.of(buf) and M.of(buf).files or {}) do
    local distance = math.abs(file.line - pane.line)
    local is_nearer = not found or distance < math.abs(found.line - pane.line)
    found = file.path == pane.path and is_nearer and file or found
  end
  return found
end

---@param buf integer
---@param changes table
local function take(buf, changes)
  reviews[buf], changes.contradicted = changes, 0
  local has_lock = #(changes.packages or {}) > 0
  vim.api.nvim_buf_clear_namespace(buf, namespace, 0, -1)
  for _, file in ipairs(changes.files) do
    has_lock = has_lock or file.group == "Reformatted"
    if file.verdict == "contradicted" then
      changes.contradicted = changes.contradicted + 1
      if options.is_on("colours") and file.line < vim.api.nvim_buf_line_count(buf) then
        vim.api.nvim_buf_set_extmark(buf, namespace, file.line, 0, {
          end_col = #vim.fn.getbufoneline(buf, file.line + 1),
          hl_group = "HunkwiseContradicted",
          sign_text = "✗",
          sign_hl_group = "HunkwiseContradicted",
        })
      end
    end
  end
  if has_lock then
    require("hunkwise.buffer").fold_hashes(buf)
  end
  vim.tbl_map(require("hunkwise.bar").show, panes.family(buf))
end

---Asks again about a diff and its panes, or about one pane.
---@param buf integer
function M.refresh(buf)
  if not panes.get(buf) then
    server.watch(buf, "changedFiles", function(changes)
      take(buf, changes)
    end)
  end
  vim.tbl_map(notes.refresh, panes.get(buf) and { buf } or panes.family(buf))
end

---@param buf integer
---@param group integer An autocommand group that is cleared when the server detaches.
function M.attach(buf, group)
  M.refresh(buf)
  vim.api.nvim_create_autocmd({ "TextChanged", "TextChangedI" }, {
    group = group,
    buffer = buf,
    callback = function()
      local tick = vim.b[buf].changedtick
      vim.defer_fn(function()
        if server.client(buf) and vim.b[buf].changedtick == tick then
          M.refresh(buf)
        end
      end, PAUSE_MS)
    end,
  })
end

---@param buf integer
function M.detach(buf)
  reviews[buf] = nil
  vim.api.nvim_buf_clear_namespace(buf, namespace, 0, -1)
  notes.clear(buf)
  require("hunkwise.bar").show(buf)
end

return M
