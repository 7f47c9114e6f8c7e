-- Gives a URI to a buffer without a name, as from `git diff | nvim -`. Neovim would call each
-- such buffer `file://`, and lose its diagnostics and jumps.
local M = {}

---@param buf integer
---@return boolean
function M.is_named(buf)
  return vim.startswith(vim.api.nvim_buf_get_name(buf), "untitled://")
end

---@param buf integer
function M.name(buf)
  if vim.api.nvim_buf_get_name(buf) ~= "" then
    return
  end
  local uri = ("untitled://%d"):format(buf)
  vim.api.nvim_buf_set_name(buf, uri)
  -- As with any new buffer, the first `:write FILE` names it.
  vim.api.nvim_create_autocmd("BufWriteCmd", {
    buffer = buf,
    nested = true,
    callback = function(event)
      if event.match == uri then
        return require("hunkwise.message").warn("this buffer has no file; use :write FILE")
      end
      vim.api.nvim_del_autocmd(event.id)
      if vim.api.nvim_buf_get_name(buf) == uri then
        vim.api.nvim_buf_set_name(buf, event.match)
      end
      -- By now Neovim has refused an existing file, unless the user insisted.
      vim.cmd("write! " .. vim.v.cmdarg)
    end,
  })
end

return M
