-- The server's own messages to the client. docs/protocol.md describes them.

---Unlike vim.uri_to_bufnr(), this makes no buffer.
---@param uri string
---@return integer?
local function loaded_buffer(uri)
  local name = vim.uri_to_fname(uri)
  local real = vim.uv.fs_realpath(name)
  return vim.iter(vim.api.nvim_list_bufs()):filter(vim.api.nvim_buf_is_loaded):find(function(buf)
    local own = vim.api.nvim_buf_get_name(buf)
    return own == name or (real ~= nil and vim.uv.fs_realpath(own) == real)
  end)
end

---@type table<string, lsp.Handler>
return {
  ["hunkwise/reviewChanged"] = function(_, params)
    local buf = loaded_buffer(params.uri)
    if buf then
      require("hunkwise.buffer").refresh(buf)
    end
  end,

  ["hunkwise/showDiff"] = function(_, sides)
    require("hunkwise.sides").show(sides)
  end,

  ["hunkwise/unsavedText"] = function(_, params)
    local buf = loaded_buffer(params.uri)
    if not buf or not vim.bo[buf].modified then
      return vim.NIL
    end
    local ending = ({ unix = "\n", dos = "\r\n", mac = "\r" })[vim.bo[buf].fileformat]
    local text = table.concat(vim.api.nvim_buf_get_lines(buf, 0, -1, true), ending)
    return text .. (vim.bo[buf].endofline and ending or "")
  end,
}
