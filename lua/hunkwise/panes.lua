-- Views of one file of a review: a one-file diff, or a side. Each belongs to a diff's buffer.
local M = {}

---@class hunkwise.Pane The result of `aboutView`.
---@field diff string The URI that the diff had when the view was made.
---@field path string
---@field line integer The file's line in the diff.
---@field side? "old"|"new"
---@field buf? integer The diff's buffer, which stays the same when a piped diff is written.

---@type table<integer, hunkwise.Pane>
local panes = {}

---@param buf integer
---@return hunkwise.Pane?
function M.get(buf)
  return panes[buf]
end

---@param buf integer
---@return "old"|"new"|nil
function M.side(buf)
  return panes[buf] and panes[buf].side
end

---The buffer of the diff under review: this one, unless it is a pane.
---@param buf integer
---@return integer
function M.diff_of(buf)
  local diff = panes[buf] and panes[buf].buf
  return diff and vim.api.nvim_buf_is_valid(diff) and diff or buf
end

---A diff's buffer, and its loaded panes.
---@param diff integer
---@return integer[]
function M.family(diff)
  return vim.tbl_filter(function(buf)
    return vim.api.nvim_buf_is_loaded(buf) and M.diff_of(buf) == diff
  end, vim.list_extend(panes[diff] and {} or { diff }, vim.tbl_keys(panes)))
end

---@param uri string
---@return boolean
local function can_be_read(uri)
  return vim.startswith(uri, "hunkwise://") or vim.uv.fs_stat(vim.uri_to_fname(uri)) ~= nil
end

---@param pane hunkwise.Pane
local function find_diff(pane)
  if not (pane.buf and vim.api.nvim_buf_is_valid(pane.buf)) then
    pane.buf = require("hunkwise.places").loaded_buffer(pane.diff)
      or (can_be_read(pane.diff) and vim.uri_to_bufnr(pane.diff) or nil)
  end
end

---@param buf integer
---@param pane? hunkwise.Pane Nil for a view that is no pane.
function M.set(buf, pane)
  if pane then
    pane.side = pane.side ~= vim.NIL and pane.side or nil
    pane.buf = panes[buf] and panes[buf].buf
    find_diff(pane)
  end
  panes[buf] = pane
end

---Opens a pane's diff with the server. A restored session, or 'nohidden', leaves it unloaded.
---@param client vim.lsp.Client
---@param buf integer
---@return string? uri Nil if the diff is gone.
function M.open_diff(client, buf)
  find_diff(panes[buf])
  local diff = panes[buf].buf
  if diff and not vim.api.nvim_buf_is_loaded(diff) and can_be_read(vim.uri_from_bufnr(diff)) then
    vim.fn.bufload(diff)
  end
  if diff and vim.api.nvim_buf_is_loaded(diff) then
    if not client.attached_buffers[diff] then
      vim.lsp.buf_attach_client(diff, client.id)
    end
    return vim.uri_from_bufnr(diff)
  end
end

return M
